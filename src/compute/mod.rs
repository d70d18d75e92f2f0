//! Evaluates expressions over a batch, a column at a time.
//!
//! SQL promises that a branch which is not taken cannot fail: `CASE WHEN n > 0 THEN 1 / n END` is
//! safe. But picking out a branch's rows usually costs more than computing it for all of them. So
//! an expression is first tried on every row, and only if that fails is it run again with care.

mod arithmetic;
mod calendar;
mod cast;
mod compare;
mod operand;
mod rounding;
pub(crate) mod scalar;
mod strings;

pub(crate) use cast::{convert, number};

use crate::plan::{Comparison, Expr, Function, Scalar};
use crate::table::{Batch, DataError, Type, Value, packed, unpacked};
use arrow_arith::boolean::{and_kleene, is_null, not, or_kleene};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, BooleanArray, UInt32Array};
use arrow_buffer::BooleanBuffer;
use arrow_select::{filter::filter, take::take, zip::zip};
use operand::{Operand, kernel};

/// A branch is computed for its own rows alone if they are fewer than one in this many.
const SPARSE: usize = 16;

/// An expression's value for each row. Its columns are positions in the batch.
pub fn evaluate(expr: &Expr, batch: &Batch) -> Result<ArrayRef, DataError> {
    if batch.rows == 0 {
        return Ok(Value::column(Vec::<Value>::new(), expr.kind()));
    }
    let attempt = |careful| Evaluator { batch, careful }.operand(expr);
    Ok(attempt(false).or_else(|_| attempt(true))?.spread(batch.rows))
}

/// The rows for which a test is true. NULL is not true.
pub fn select(test: &Expr, batch: &Batch) -> Result<BooleanBuffer, DataError> {
    let truths = evaluate(test, batch)?;
    Ok(truths
        .as_boolean_opt()
        .map_or(BooleanBuffer::new_unset(batch.rows), |it| rows_with(it, true)))
}

/// The value of an expression that reads no column.
pub(crate) fn constant(expr: &Expr) -> Result<Value, DataError> {
    let array = evaluate(expr, &Batch { columns: Vec::new(), rows: 1 })?;
    Ok(Value::at(&array, expr.kind(), 0))
}

impl Expr {
    /// Its value, if it reads no column and computing it does not fail.
    pub(crate) fn folded(self) -> Self {
        let is_constant =
            self.arguments().iter().all(|argument| matches!(argument, Self::Literal(..)));
        match &self {
            Self::Call(Function::Subquery(_), ..) => self,
            Self::Call(_, _, kind) if is_constant => {
                constant(&self).map_or(self.clone(), |value| Self::Literal(value, *kind))
            }
            _ => self,
        }
    }
}

fn rows_with(truths: &BooleanArray, wanted: bool) -> BooleanBuffer {
    let rows = if wanted { truths.values().clone() } else { !truths.values() };
    truths.nulls().map_or_else(|| rows.clone(), |present| &rows & present.inner())
}

struct Evaluator<'b> {
    batch: &'b Batch,
    /// Whether a branch sees only the rows that take it.
    careful: bool,
}

impl Evaluator<'_> {
    fn operand(&self, expr: &Expr) -> Result<Operand, DataError> {
        if let Some(truths) = self.test_of_packed(expr)? {
            return Ok(truths);
        }
        match expr {
            Expr::Column(at, kind) => {
                Ok(Operand::column(unpacked(&self.batch.columns[*at]), *kind))
            }
            Expr::Literal(value, kind) => Ok(Operand::constant(value, *kind)),
            Expr::Call(Function::And, tests, _) => self.connective(tests, false),
            Expr::Call(Function::Or, tests, _) => self.connective(tests, true),
            Expr::Call(Function::Case, branches, _) => self.case(branches),
            Expr::Call(Function::Coalesce, choices, _) => self.coalesce(choices),
            Expr::Call(Function::In, list, _) => {
                Ok(compare::among(&self.operand(&list[0])?, &list[1..]))
            }
            Expr::Call(function, arguments, kind) => {
                let operands = arguments.iter().map(|argument| self.operand(argument));
                call(*function, &operands.collect::<Result<Vec<_>, _>>()?, *kind)
            }
        }
    }

    /// A test of a packed column against constants, made once for each of the column's values.
    fn test_of_packed(&self, expr: &Expr) -> Result<Option<Operand>, DataError> {
        let Expr::Call(function, arguments, _) = expr else { return Ok(None) };
        let is_null_for_null =
            matches!(function, Function::Compare(_) | Function::In | Function::Like)
                && *function != Function::Compare(Comparison::Same);
        if is_null_for_null
            && let [Expr::Column(at, _), others @ ..] = &arguments[..]
            && let Some(texts) = packed(&self.batch.columns[*at])
            && others.iter().all(|other| matches!(other, Expr::Literal(..)))
        {
            let mut values = Batch { rows: texts.values().len(), ..self.batch.clone() };
            values.columns[*at] = texts.values().clone();
            let truths = kernel(take(&evaluate(expr, &values)?, texts.keys(), None));
            return Ok(Some(Operand::column(truths, Type::Boolean)));
        }
        Ok(None)
    }

    /// An expression whose value matters only in the `live` rows.
    fn branch(&self, expr: &Expr, live: &BooleanBuffer) -> Result<Operand, DataError> {
        let count = live.count_set_bits();
        if count == 0 {
            return Ok(Operand::constant(&Value::Null, expr.kind()));
        }
        if expr.arguments().is_empty() || !(self.careful || count * SPARSE < live.len()) {
            return self.operand(expr);
        }
        let (mask, mut batch) = (BooleanArray::from(live.clone()), self.batch.clone());
        batch.rows = count;
        for at in expr.columns() {
            if batch.columns[at].len() > count {
                batch.columns[at] = kernel(filter(&batch.columns[at], &mask));
            }
        }
        let few = Evaluator { batch: &batch, ..*self }.operand(expr)?;
        if few.is_constant {
            return Ok(few);
        }
        let mut places = vec![0; live.len()];
        live.set_indices().zip(0..).for_each(|(row, place)| places[row] = place);
        Ok(Operand::column(kernel(take(&few.array, &UInt32Array::from(places), None)), few.kind))
    }

    fn truths(&self, test: &Expr, live: &BooleanBuffer) -> Result<BooleanArray, DataError> {
        Ok(self.branch(test, live)?.spread(self.batch.rows).as_boolean().clone())
    }

    /// `AND`, which one false test decides, or `OR`, which one true test decides.
    fn connective(&self, tests: &[Expr], deciding: bool) -> Result<Operand, DataError> {
        let combine = if deciding { or_kleene } else { and_kleene };
        let mut so_far = self.truths(&tests[0], &BooleanBuffer::new_set(self.batch.rows))?;
        for test in &tests[1..] {
            let undecided = !&rows_with(&so_far, deciding);
            so_far = kernel(combine(&so_far, &self.truths(test, &undecided)?));
        }
        Ok(Operand::made(so_far, Type::Boolean, false))
    }

    fn case(&self, branches: &[Expr]) -> Result<Operand, DataError> {
        let (otherwise, pairs) = branches.split_last().expect("CASE has an ELSE");
        let (mut undecided, mut results) = (BooleanBuffer::new_set(self.batch.rows), Vec::new());
        for pair in pairs.chunks(2) {
            let taken = &rows_with(&self.truths(&pair[0], &undecided)?, true) & &undecided;
            undecided = &undecided ^ &taken;
            results.push((self.branch(&pair[1], &taken)?, taken));
        }
        let otherwise = self.branch(otherwise, &undecided)?;
        Ok(results.iter().fold(otherwise, |rest, (result, taken)| choose(taken, result, &rest)))
    }

    fn coalesce(&self, choices: &[Expr]) -> Result<Operand, DataError> {
        let mut so_far = self.operand(&choices[0])?;
        for choice in &choices[1..] {
            let Some(present) = so_far.nulls(self.batch.rows) else { break };
            let missing = !present.inner();
            so_far = choose(&missing, &self.branch(choice, &missing)?, &so_far);
        }
        Ok(so_far)
    }
}

fn choose(taken: &BooleanBuffer, result: &Operand, rest: &Operand) -> Operand {
    Operand::column(kernel(zip(&BooleanArray::from(taken.clone()), result, rest)), rest.kind)
}

/// A function that needs all of its arguments.
fn call(function: Function, operands: &[Operand], kind: Type) -> Result<Operand, DataError> {
    let first = &operands[0];
    let quick = match function {
        Function::Not => Some(first.with(kernel(not(first.array.as_boolean())), kind)),
        Function::IsNull => Some(first.with(kernel(is_null(&first.array)), kind)),
        Function::Compare(comparison) => Some(compare::compare(comparison, first, &operands[1])),
        Function::Like => Some(compare::like(first, &operands[1])?),
        Function::Arithmetic(operator) => {
            Some(arithmetic::apply(operator, first, &operands[1], kind)?)
        }
        Function::Cast | Function::TryCast => cast::widen(first, kind),
        Function::Scalar(Scalar::Substring) => strings::substrings(operands),
        Function::Scalar(scalar) => calendar::parts(scalar, first),
        _ => None,
    };
    quick.map_or_else(|| a_row_at_a_time(function, operands, kind), Ok)
}

fn a_row_at_a_time(
    function: Function,
    operands: &[Operand],
    kind: Type,
) -> Result<Operand, DataError> {
    let (rows, is_constant) = Operand::shape(operands);
    let (mut arguments, mut fault) = (vec![Value::Null; operands.len()], None);
    let results = (0..rows).map(|row| {
        if fault.is_some() {
            return Value::Null;
        }
        for (argument, operand) in arguments.iter_mut().zip(operands) {
            if row == 0 || !operand.is_constant {
                argument.read(&operand.array, operand.kind, row);
            }
        }
        scalar::apply(function, &arguments, kind).map_err(|it| fault = Some(it)).unwrap_or_default()
    });
    let array = Value::column(results, kind);
    fault.map_or(Ok(Operand { array, kind, is_constant }), Err)
}
