//! Files of several default blocks and many keys, where tables grow and merges take many windows.

use crate::cases::{self, run, sorted};
use crate::reference::{self, Row};
use mdbook_join_demo::format::{self, Options};
use mdbook_join_demo::plan::{
    AggregateFunction, GroupKey, JoinKind, PartitionerKind, Settings, ShortGrouping, ShortJoin,
    Strategy,
};
use mdbook_join_demo::table::Table;
use std::collections::BTreeMap;
use std::path::Path;

const EVENTS: u64 = 60_000;
const USERS: u64 = 20_000;

/// Rows of key, time and note. A fifth have one key, and some have a key that no user has.
fn events(key: fn(u64) -> String) -> Vec<Row> {
    let event = |n: u64| {
        let user = if n.is_multiple_of(5) { 7 } else { n * 7_919 % (USERS + 999) };
        let note = format!("{n}{}", "\n1,2,looks like a record".repeat(3));
        vec![key(user), (n * 104_729 % EVENTS).to_string(), note]
    };
    (0..EVENTS).map(event).collect()
}

fn open(path: &Path, header: &[&str], rows: &[Row]) -> Table {
    let mut writer = csv::Writer::from_path(path).unwrap();
    writer.write_record(header).unwrap();
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    writer.flush().unwrap();
    let table = format::open(header[1], &[path.to_owned()], &Options::default()).unwrap();
    table.examined().unwrap().unwrap_or(table)
}

fn assert_correct_with(key: fn(u64) -> String) {
    let folder = tempfile::tempdir().unwrap();
    let events = events(key);
    let users: Vec<Row> = (0..USERS).map(|n| vec![key(n), "x".repeat(n as usize % 30)]).collect();
    let left = open(&folder.path().join("events.csv"), &["id", "time", "note"], &events);
    let right = open(&folder.path().join("users.csv"), &["id", "name"], &users);
    assert!(left.block_count() > 1);

    let names: BTreeMap<_, _> = users.iter().map(|user| (&user[0], &user[1..])).collect();
    let joined = events.iter().filter_map(|event| Some([event, *names.get(&event[0])?].concat()));
    let joined = sorted(joined.collect());
    let join = ShortJoin {
        order_by: vec![1],
        ..cases::join(left.clone(), right, [vec![0], vec![0]], JoinKind::Inner)
    };
    for strategy in [Strategy::BroadcastHash, Strategy::ShuffleHash, Strategy::SortMerge] {
        let settings =
            Settings { reducers: 2, partitioner: PartitionerKind::Range, ..cases::with(strategy) };
        let report = run(&join.job(settings).unwrap());
        let rows = cases::output(&report);
        assert!(strategy != Strategy::SortMerge || reference::is_sorted(&rows, &[0, 1]));
        assert!(sorted(rows) == joined, "{}", strategy.name());
    }

    let count = |(key, rows): (Row, Vec<Row>)| [key, vec![rows.len().to_string()]].concat();
    let counts: Vec<_> = reference::groups(1, &events).into_iter().map(count).collect();
    let (by, aggregates) = (GroupKey::Columns(vec![0]), vec![(AggregateFunction::Count, None)]);
    let grouping = ShortGrouping { table: left, by, aggregates, sessions: None };
    for combiner in [false, true] {
        let report =
            run(&grouping.job(Settings { combiner, ..cases::with(Strategy::GroupBy) }).unwrap());
        assert!(sorted(cases::output(&report)) == counts, "combiner: {combiner}");
    }
}

#[test]
fn scattered_integer_keys() {
    assert_correct_with(|n| ((n * 2_654_435_761 % (1 << 40)) as i64 - (1 << 39)).to_string());
}

#[test]
fn text_keys_with_a_common_prefix() {
    assert_correct_with(|n| {
        format!("{}-{n}", ["u", "customer", "a-long-common-prefix"][n as usize % 3])
    });
}

/// Blocks whose keys span ranges of very different widths, so that each mapper picks other bands.
#[test]
fn groups_come_out_whole_and_in_order_from_many_bands() {
    let spreads: [fn(i64) -> i64; 3] = [|n| n * 7_919 % 50_000 - 25_000, |n| n / 3, |n| n % 90];
    let keys = (0..3).flat_map(|block| (0..45_000).map(spreads[block]));
    let rows: Vec<Row> = keys.map(|key| vec![key.to_string(), (key % 7).to_string()]).collect();
    let mut sums: BTreeMap<i64, i64> = BTreeMap::new();
    for row in &rows {
        *sums.entry(row[0].parse().unwrap()).or_default() += row[1].parse::<i64>().unwrap();
    }
    let expected: Vec<Row> =
        sums.iter().map(|(key, sum)| vec![key.to_string(), sum.to_string()]).collect();
    let table = cases::table(1, &["n"], &rows, 45_000);
    let (by, aggregates) = (GroupKey::Columns(vec![0]), vec![(AggregateFunction::Sum, Some(1))]);
    let grouping = ShortGrouping { table, by, aggregates, sessions: None };
    for combiner in [false, true] {
        let settings = Settings { combiner, reducers: 1, ..cases::with(Strategy::GroupBy) };
        let report = run(&grouping.job(settings).unwrap());
        assert!(cases::output(&report) == expected, "combiner: {combiner}");
        let groups = expected.len() as u64;
        assert_eq!((report.counters.reduce_calls, report.counters.peak_held), (groups, groups));
    }
}
