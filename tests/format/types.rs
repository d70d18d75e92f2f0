//! A column has one type, and what could be read in two ways is asked about.

use crate::support::{column_of, config, conventions, csv, kinds, lines, read, says, values};
use mdbook_join_demo::table::{
    Conventions, DataError, DateOrder, DeclaredType, Form, Table, Type, Use, Value,
};
use proptest::prelude::*;

const LOCAL: Type = Type::Timestamp { zoned: false };

fn typed(cells: &[&str], set: impl FnOnce(&mut Conventions)) -> Result<Table, DataError> {
    read(&column_of(cells), |options| set(&mut options.values))
}

fn shown(table: &Table) -> (Type, String) {
    let cells: Vec<_> =
        values(table, Form::Value).unwrap().iter().map(|row| row[1].to_string()).collect();
    (kinds(table)[1], cells.join("|"))
}

#[test]
fn values_are_read_however_they_are_written() {
    let cases: [(&[&str], Type, &str); 21] = [
        (&["1", "", "-9007199254740993", "0"], Type::Integer, "1||-9007199254740993|0"),
        (&["104.0", "7", "1e3"], Type::Integer, "104|7|1000"),
        (&["+5", "-3"], Type::Integer, "5|-3"),
        (&["1,234,567", "1 200", " 5 "], Type::Integer, "1234567|1200|5"),
        (&["9.0", "9.50", "-0.25", ".5"], Type::Decimal(2), "9|9.5|-0.25|0.5"),
        (&["1.200", "950"], Type::Decimal(3), "1.2|950"),
        (&["1,200", "800.50"], Type::Decimal(2), "1200|800.5"),
        (&["1.234,5", "−1\u{202f}200,5", "0,125"], Type::Decimal(3), "1234.5|-1200.5|0.125"),
        (&["9223372036854775808"], Type::Decimal(0), "9223372036854775808"),
        (&["3.2e-45", "0.04", "1e99"], Type::Float, "3.2e-45|0.04|1e99"),
        (&["NaN", "-inf", "1"], Type::Float, "NaN|-inf|1.0"),
        (&["true", "false"], Type::Boolean, "true|false"),
        (&["TRUE", "False"], Type::Boolean, "true|false"),
        (&["2024-02-29", "1969-12-31"], Type::Date, "2024-02-29|1969-12-31"),
        (&["Mar 2024", "3/2024", "5-Jan-24"], Type::Date, "2024-03-01|2024-03-01|2024-01-05"),
        (&["01/02/2024", "13/02/2024"], Type::Date, "2024-02-01|2024-02-13"),
        (&["2/1/2024 9.30", "13/1/2024 10.30"], LOCAL, "2024-01-02 09:30:00|2024-01-13 10:30:00"),
        (&["2024-03-01", "2024-03-01 10:20:00"], LOCAL, "2024-03-01 00:00:00|2024-03-01 10:20:00"),
        (&["2024-03-01 10:20:00.25"], LOCAL, "2024-03-01 10:20:00.25"),
        (&["9:05", "1:30 PM"], Type::Time, "09:05:00|13:30:00"),
        (&["", ""], Type::Null, "|"),
    ];
    for (cells, kind, expected) in cases {
        let table = csv(&column_of(cells));
        assert_eq!(shown(&table), (kind, expected.to_owned()));
        assert_eq!(
            table.columns()[1].is_plain(),
            cells.join("|") == expected && kind != Type::Float,
            "{cells:?}"
        );
    }
}

#[test]
fn fractions_and_offsets_are_read_as_jiff_reads_them() {
    for fraction in ["", ".0", ".5", ".050", ".12345678", ".123456789", ".000000001", ",25"] {
        for zone in ["Z", "+00", "+00:00", "-03", "+05:45", "-09:30", "-0930", "+24:00"] {
            let cell = format!("1969-12-31 23:59:50{fraction}{zone}");
            let table = csv(&column_of(&[&cell]));
            let nanos = cell.parse::<jiff::Timestamp>().unwrap().as_nanosecond();
            let read = &values(&table, Form::Value).unwrap()[0][1];
            assert_eq!(*read, Value::Timestamp(nanos, true), "{cell}");
            assert_eq!(table.columns()[1].is_plain(), read.to_string() == cell, "{cell}");
        }
    }
}

#[test]
fn spellings_of_one_moment_agree() {
    let zoned = [
        "2000-10-20T20:55:00Z",
        "2000-10-20 22:55:00+02:00",
        "2000-10-20 20:55:00 UTC",
        "20/Oct/2000:13:55:00 -0700",
        "[20/Oct/2000:13:55:00 -0700]",
        "Fri, 20 Oct 2000 20:55:00 GMT",
    ];
    let local = [
        "2000-10-20 20:55",
        "2000/10/20 20:55:00",
        "20.10.2000 20:55",
        "10/20/00 8:55 PM",
        "October 20, 2000 8:55:00 pm",
    ];
    for (cells, zoned) in [(&zoned[..], true), (&local[..], false)] {
        for cell in cells {
            let table = csv(&column_of(&[cell]));
            assert_eq!(kinds(&table)[1], Type::Timestamp { zoned }, "{cell}");
            assert_eq!(
                values(&table, Form::Value).unwrap()[0][1],
                Value::Timestamp(972_075_300_000_000_000, zoned)
            );
        }
    }
}

#[test]
fn ordinary_text_has_no_doubt() {
    let columns: [&[&str]; 10] = [
        &["/page/1", "https://example.org/2024/01/02"],
        &["Brand#12", "Clerk#000000951"],
        &["1-URGENT", "2-HIGH", "5-LOW"],
        &["25-989-741-2988", "10.0.0.1"],
        &["emp 1", "val1a"],
        &["12 Elm Street", "221B Baker St"],
        &["May", "June", "Nan"],
        &["1.2.10", "1.10.2"],
        &["007", "123", "042"],
        &["Oslo", "Bern", "Rome", "1984"],
    ];
    for cells in columns {
        let table = csv(&column_of(cells));
        assert_eq!(shown(&table), (Type::Text, cells.join("|")));
        table.columns()[1].allows(Use::Order).unwrap();
    }
}

#[test]
fn numbers_and_dates_are_never_ordered_as_text() {
    let cases: [(&[&str], [&str; 2]); 21] = [
        (&["2", "3", "free"], [":4: `free`", "`null`"]),
        (&["9", "10", "-", "-", "-"], [":4: `-`", "`null`"]),
        (&["$5", "$10"], [":2: `$5`", "`types"]),
        (&["5%", "10%"], [":2: `5%`", "`types"]),
        (&["-$5", "(3.50)"], [":2: `-$5`", "`types"]),
        (&["950 EUR", "1200 EUR"], [":2: `950 EUR`", "`types = { x = \"text\" }`"]),
        (&["12", "007"], [":3: `007`", "`types"]),
        (&["+4412345678", "+1555123"], [":2: `+4412345678`", "`types"]),
        (&["2", "1,234"], [":3: `1,234`", "`decimal ="]),
        (&["1.250", "2,5"], [":2: `1.250`", "`decimal ="]),
        (&["1.5", "2,5"], [":3: `2,5`", "decimal mark"]),
        (&["01/02/2024"], [":2: `01/02/2024`", "`date_order ="]),
        (&["13/02/2024", "02/13/2024"], [":3: `02/13/2024`", "another order"]),
        (&["24-01-31", "23-12-25"], [":2: `24-01-31`", "`date_format ="]),
        (&["Jan 5 2024", "Dec 3 2024"], [":2: `Jan 5 2024`", "`date_format ="]),
        (&["Wed Oct 10 20:19:24 2018"], [":2: `Wed Oct", "`date_format ="]),
        (&["Jan-24", "Apr-24"], [":2: `Jan-24`", "`date_format ="]),
        (&["23:58:00", "24:03:00"], [":3: `24:03:00`", "`types"]),
        (&["2024-01-01 9:00 EST"], [":2: `2024-01-01 9:00 EST`", "`date_format ="]),
        (&["2024-02-28", "2023-02-29"], [":3: `2023-02-29`", "not clear"]),
        (&["2024-01-01 09:00:00", "2024-01-01 09:00:00Z"], [":3:", "time zone"]),
    ];
    for (cells, parts) in cases {
        let table = csv(&column_of(cells));
        assert_eq!(shown(&table), (Type::Text, cells.join("|")));
        table.columns()[1].allows(Use::Match).unwrap();
        says(table.columns()[1].allows(Use::Order), &parts);
        let text = table.with_types(&[(1, DeclaredType::Text)]).unwrap();
        text.columns()[1].allows(Use::Order).unwrap();
    }
    for separator in [";", "\t"] {
        let table = csv(&"k,x\na,1.200\na,950\n".replace(',', separator));
        says(table.columns()[1].allows(Use::Order), &["`1.200`", "`decimal ="]);
    }
}

#[test]
fn each_key_settles_its_doubt() {
    type Answer = fn(&mut Conventions);
    let cases: [(&[&str], Answer, Type, &str); 11] = [
        (&["NA", "2"], |it| it.null = Some(vec!["NA".into()]), Type::Integer, "|2"),
        (&["NA", "DE"], |it| it.null = Some(vec![]), Type::Text, "NA|DE"),
        (&["-1", "2"], |it| it.null = Some(vec!["-1".into()]), Type::Integer, "|2"),
        (&["1,234", "2"], |it| it.decimal = Some(b'.'), Type::Integer, "1234|2"),
        (&["1,234", "2"], |it| it.decimal = Some(b','), Type::Decimal(3), "1.234|2"),
        (&["1.200", "950"], |it| it.decimal = Some(b','), Type::Integer, "1200|950"),
        (&["01/02/24"], |it| it.date_order = Some(DateOrder::DayFirst), Type::Date, "2024-02-01"),
        (&["01/02/24"], |it| it.date_order = Some(DateOrder::MonthFirst), Type::Date, "2024-01-02"),
        (&["24-01-31"], |it| it.date_format = Some("%y-%m-%d".into()), Type::Date, "2024-01-31"),
        (
            &["31012024", "01022024"],
            |it| it.date_format = Some("%d%m%Y".into()),
            Type::Date,
            "2024-01-31|2024-02-01",
        ),
        (
            &["Wed Oct 10 20:19:24 2018"],
            |it| it.date_format = Some("%a %b %d %H:%M:%S %Y".into()),
            LOCAL,
            "2018-10-10 20:19:24",
        ),
    ];
    for (cells, answer, kind, expected) in cases {
        let later = csv(&column_of(cells)).with_conventions(&conventions(answer));
        for table in [typed(cells, answer).unwrap(), later.unwrap()] {
            assert_eq!(shown(&table), (kind, expected.to_owned()));
            table.columns()[1].allows(Use::Order).unwrap();
        }
    }
    says(
        csv("k\nDE\n\\N\n").columns()[0].allows(Use::Match),
        &["in.csv:3:", r#"`null = ["\\N"]`"#],
    );
}

#[test]
fn a_declared_type_is_kept_to() {
    let declared = |cells: &[&str], kind| typed(cells, |it| it.types = vec![("X".into(), kind)]);
    let cases: [(&[&str], _, _, _); 7] = [
        (&["007", "+7", "9.0"], DeclaredType::Integer, Type::Integer, "7|7|9"),
        (&["1.0", "1"], DeclaredType::Text, Type::Text, "1.0|1"),
        (&["1", "2"], DeclaredType::Decimal, Type::Decimal(0), "1|2"),
        (&["1", "0.5"], DeclaredType::Float, Type::Float, "1.0|0.5"),
        (&["1", "0", "True"], DeclaredType::Boolean, Type::Boolean, "true|false|true"),
        (&[""], DeclaredType::Date, Type::Date, ""),
        (&["2024-01-02"], DeclaredType::Timestamp, LOCAL, "2024-01-02 00:00:00"),
    ];
    for (cells, kind, found, expected) in cases {
        assert_eq!(shown(&declared(cells, kind).unwrap()), (found, expected.to_owned()));
    }
    says(declared(&["1", "2.5"], DeclaredType::Integer), &[":3: `2.5`", "not an integer"]);
    says(declared(&["1", "one"], DeclaredType::Float), &[":3: `one`", "not a float"]);
    says(declared(&["2024-01-02 10:00"], DeclaredType::Date), &[":2:", "not a date"]);
    says(
        typed(&["1"], |it| it.types = vec![("y".into(), DeclaredType::Text)]),
        &["`y`", "`k` and `x`"],
    );
}

#[test]
fn a_sum_of_text_blames_its_first_word() {
    let table = csv(&column_of(&["1", "tea", "jam", "oil"]));
    says(Err::<(), _>(table.why_not_numbers(1)), &["in.csv:3: `tea`", "not a number"]);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn integers_read_as_the_standard_library_reads_them(
        cells in proptest::collection::vec("0|-?[1-9][0-9]{0,17}", 1..30),
    ) {
        let table = csv(&format!("n\n{}", cells.join("\n")));
        let expected: Vec<_> = cells.iter().map(|cell| [Value::Integer(cell.parse().unwrap())]).collect();
        prop_assert_eq!(values(&table, Form::Value).unwrap(), expected);
    }

    #[test]
    fn decimals_read_as_the_standard_library_reads_them(
        cells in proptest::collection::vec("-?(0|[1-9][0-9]{0,18})(\\.[0-9]{1,12})?(e-?[0-9])?", 1..30),
    ) {
        let rows = values(&csv(&format!("n\n{}", cells.join("\n"))), Form::Value).unwrap();
        let read: Vec<f64> = rows.iter().map(|row| row[0].float().unwrap()).collect();
        prop_assert_eq!(read, cells.iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>());
    }

    #[test]
    fn prices_read_as_their_digits(
        cells in proptest::collection::vec("-?(0|[1-9][0-9]{0,8})\\.[0-9]{2}", 1..30),
    ) {
        let rows = values(&csv(&format!("n\n0.10\n{}", cells.join("\n"))), Form::Value).unwrap();
        let cents = |cell: &String| [Value::Decimal(cell.replace('.', "").parse().unwrap(), 2)];
        prop_assert_eq!(&rows[1..], cells.iter().map(cents).collect::<Vec<_>>());
    }

    #[test]
    fn dates_read_as_jiff_writes_them(days in proptest::collection::vec(-719_528..2_932_896_i64, 1..200)) {
        let mut cells: Vec<_> = days.iter().map(|&day| Value::Date(day).to_string()).collect();
        cells.insert(0, "day".to_owned());
        let table = csv(&cells.join("\n"));
        prop_assert_eq!((kinds(&table), lines(&table)), (vec![Type::Date], cells));
    }
}
