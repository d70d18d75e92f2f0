//! A few small tables, and ways to look at what a query makes of them.

use mdbook_join_demo::naive;
use mdbook_join_demo::plan::rules::{JoinOrder, optimise};
use mdbook_join_demo::plan::sql::{SqlError, bind};
use mdbook_join_demo::plan::{ColumnId, Expr, Node, Operator, Query, Settings};
use mdbook_join_demo::table::{Batch, Column, Table, Value};

/// Every combination of `pushdown` and `join_order`.
pub const SETTINGS: [(bool, JoinOrder); 4] = [
    (true, JoinOrder::Cheapest),
    (true, JoinOrder::Written),
    (false, JoinOrder::Cheapest),
    (false, JoinOrder::Written),
];

/// A table of words and whole numbers, with `;` between its lines and `-` for NULL.
pub fn table_of(name: &str, text: &str) -> Table {
    let cell = |cell: &str| match cell {
        "-" => Value::Null,
        _ => cell.parse().map_or_else(|_| Value::Text(cell.to_owned()), Value::Integer),
    };
    let (header, lines) = text.split_once(';').unwrap();
    let rows: Vec<Vec<_>> =
        lines.split(';').map(|line| line.split_whitespace().map(cell).collect()).collect();
    let types: Vec<_> = rows[0].iter().map(Value::kind).collect();
    let columns =
        header.split_whitespace().zip(&types).map(|(name, &kind)| Column::computed(name, kind));
    Table::in_memory(
        name,
        columns.collect(),
        vec![vec![Batch::of_rows(&rows, &types)]],
        text.len() as u64,
    )
}

pub fn shop(name: &str) -> Option<Table> {
    let text = match name.to_lowercase().as_str() {
        "users" | "data/users.csv" => "id name city; 1 Ada 10; 2 Bo 10; 3 Cy 20; 4 Di -",
        "orders" => "user item price; 1 pen 3; 1 ink 8; 2 pen 3; 2 pen 3; 2 pad 0; - cap 5",
        "cities" => "city town; 10 Oslo; 20 Lima; 30 Pune",
        _ => return None,
    };
    Some(table_of(name, text))
}

pub fn bound(sql: &str) -> Query {
    bind(sql, &mut shop).unwrap_or_else(|error| panic!("{sql}: {error}"))
}

pub fn planned(query: Query, pushdown: bool, join_order: JoinOrder) -> Result<Query, SqlError> {
    optimise(query, &Settings { pushdown, join_order, ..Settings::for_sql() })
}

pub fn refusal(sql: &str) -> SqlError {
    let plan = bind(sql, &mut shop).and_then(|query| planned(query, true, JoinOrder::Cheapest));
    plan.err().unwrap_or_else(|| panic!("{sql} was accepted"))
}

/// The rows as [`table_of`] reads them, sorted unless the query sorts them. Or else the error.
pub fn rows_of(query: &Query) -> String {
    let mut rows = match naive::rows(query) {
        Ok(rows) => rows.expect("the query is small"),
        Err(error) => return error.cause().to_owned(),
    };
    if !matches!(&query.root.operator, Operator::Sort(sort) if !sort.by.is_empty()) {
        rows.sort();
    }
    let cell = |value: &Value| if value.is_null() { "-".to_owned() } else { value.to_string() };
    rows.iter()
        .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}

/// A line for each node, with its inputs indented below it.
pub fn explain(query: &Query) -> String {
    fn lines(query: &Query, node: &Node, indent: usize) -> String {
        let inputs = node.inputs.iter().map(|input| lines(query, input, indent + 2));
        format!(
            "{:indent$}{}\n{}",
            "",
            describe(query, node).trim_end(),
            inputs.collect::<String>()
        )
    }
    lines(query, &query.root, 0)
}

fn describe(query: &Query, node: &Node) -> String {
    let name = |column: ColumnId| query.fields[column].column.name.clone();
    let names =
        |columns: &[ColumnId]| columns.iter().map(|&it| name(it)).collect::<Vec<_>>().join(", ");
    let sql = |expr: &Expr| expr.to_sql(&name);
    match &node.operator {
        Operator::Scan { table, .. } => {
            format!("Scan {}: {}", query.tables[*table].name(), names(&node.columns()))
        }
        Operator::Filter(test) => format!("Filter {}", sql(test)),
        Operator::Project(columns) => format!(
            "Project {}",
            columns.iter().map(|it| sql(&it.1)).collect::<Vec<_>>().join(", ")
        ),
        Operator::Join(join) => {
            let keys = join.keys.iter().map(|key| {
                format!(
                    " [{} {} {}]",
                    sql(&key.left),
                    if key.nulls_match { "<=>" } else { "=" },
                    sql(&key.right)
                )
            });
            let condition = join.condition.iter().map(|test| format!(" if {}", sql(test)));
            let hint = join.hint.map(|hint| format!(" as {}", hint.name()));
            format!(
                "Join {}{}",
                join.kind.name(),
                keys.chain(condition).chain(hint).collect::<String>()
            )
        }
        Operator::Aggregate(it) => format!(
            "Aggregate by [{}] {}",
            names(&it.keys),
            names(&node.columns()[it.keys.len()..])
        ),
        Operator::Sort(sort) => {
            let limit = sort.limit.map(|limit| format!("limit {limit}")).unwrap_or_default();
            format!(
                "Sort by [{}] {limit}",
                names(&sort.by.iter().map(|key| key.column).collect::<Vec<_>>())
            )
        }
        Operator::Union(_) => "Union".to_owned(),
        Operator::Words { .. } | Operator::Sessionize(_) => "Words or sessions".to_owned(),
    }
}
