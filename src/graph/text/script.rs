//! From lines to statements: comments, continuations, variables, conditions and loops.

use std::collections::HashMap;
use std::iter::{Enumerate, StepBy};
use std::ops::RangeInclusive;
use std::str::Lines;

use super::expression::evaluate;
use crate::types::limits::{MAX_TEXT_BYTES, MAX_TEXT_LINE, MAX_TEXT_LINES};
use crate::types::{Result, bail, ensure, error};

/// Statements that MIVisionX takes for comments.
const OWN_STATEMENTS: [&str; 2] = ["#!bytes ", "#!colour "];

/// What all the scripts of one import share.
#[derive(Default)]
pub struct State {
    pub variables: HashMap<String, String>,
    lines: usize,
    bytes: usize,
}

impl State {
    pub fn spend(&mut self, lines: usize, bytes: usize) -> Result<()> {
        (self.lines, self.bytes) = (self.lines.saturating_add(lines), self.bytes.saturating_add(bytes));
        ensure!(
            self.lines <= MAX_TEXT_LINES && self.bytes <= MAX_TEXT_BYTES,
            VX_ERROR_NO_RESOURCES,
            "with its loops, macros and files the text is past the limit of {MAX_TEXT_LINES} lines or \
             {MAX_TEXT_BYTES} bytes"
        );
        Ok(())
    }
}

/// An `if` that has not ended.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No condition has held so far.
    Open,
    Done,
}

/// A loop repeats each of its lines on its own.
#[derive(Clone)]
struct Loop {
    letter: u8,
    values: StepBy<RangeInclusive<i64>>,
}

pub struct Script<'a> {
    lines: Enumerate<Lines<'a>>,
    /// Where the present statement starts, from 1.
    pub line: usize,
    /// What `$!` stands for.
    prefix: String,
    branches: Vec<Branch>,
    repeat: Option<Loop>,
    /// A line, and the values for which it is yet to be repeated.
    pending: Option<(String, Loop)>,
}

impl<'a> Script<'a> {
    pub fn new(text: &'a str, prefix: String) -> Self {
        Self {
            lines: text.lines().enumerate(),
            line: 0,
            prefix,
            branches: Vec::new(),
            repeat: None,
            pending: None,
        }
    }

    /// The next statement that is not one of control, with all substitutions made.
    pub fn next(&mut self, state: &mut State) -> Result<Option<String>> {
        loop {
            if let Some((line, Loop { letter, values })) = &mut self.pending
                && let Some(value) = values.next()
            {
                return Ok(Some(compute(line, Some((*letter, value)))));
            }
            let Some(line) = self.next_line(state)? else { return Ok(None) };
            let keyword = line.split_whitespace().next().unwrap_or_default();
            let is_skipped = self.branches.iter().any(|&branch| branch != Branch::Taken);
            match (keyword, self.branches.last().copied()) {
                ("if", _) if is_skipped => self.branches.push(Branch::Done),
                ("if", _) => self.branches.push(self.test(&line, state)?),
                ("elseif" | "else" | "endif", None) => bail!(VX_FAILURE, "{keyword} has no if before it"),
                ("elseif" | "else" | "endif", Some(last)) => {
                    self.branches.pop();
                    self.branches.extend(match (keyword, last) {
                        ("endif", _) => None,
                        ("else", Branch::Open) => Some(Branch::Taken),
                        (_, Branch::Open) => Some(self.test(&line, state)?),
                        _ => Some(Branch::Done),
                    });
                }
                _ if is_skipped || keyword.is_empty() => {}
                ("for", _) if self.repeat.is_some() => {
                    bail!(VX_FAILURE, "loops cannot be nested; use a macro")
                }
                ("for", _) => {
                    self.repeat = Some(parse_loop(&compute(&self.substitute(&line, state)?, None))?)
                }
                ("endfor", _) => {
                    ensure!(self.repeat.take().is_some(), VX_FAILURE, "endfor has no for before it")
                }
                _ => {
                    let line = self.substitute(&line, state)?;
                    let Some(repeat) = self.repeat.clone() else { return Ok(Some(compute(&line, None))) };
                    let count = repeat.values.size_hint().0;
                    state.spend(count, count.saturating_mul(line.len()))?;
                    self.pending = Some((line, repeat));
                }
            }
        }
    }

    /// The lines up to `endmacro`, as they are.
    pub fn take_macro(&mut self) -> Result<String> {
        let mut body = String::new();
        for (_, line) in &mut self.lines {
            if line.split(['#', ' ', '\t']).find(|word| !word.is_empty()) == Some("endmacro") {
                return Ok(body);
            }
            body.extend([line, "\n"]);
        }
        bail!(VX_FAILURE, "def-macro has no endmacro after it")
    }

    /// A line with its continuations, and without its comment.
    fn next_line(&mut self, state: &mut State) -> Result<Option<String>> {
        let Some((index, first)) = self.lines.next() else { return Ok(None) };
        self.line = index + 1;
        let mut line = String::from(first);
        while line.ends_with('\\') {
            line.pop();
            line += self.lines.next().map_or("", |(_, next)| next);
        }
        state.spend(1, 0)?;
        let start = usize::from(OWN_STATEMENTS.iter().any(|own| line.starts_with(own)));
        line.truncate(line[start..].find('#').map_or(line.len(), |comment| start + comment));
        Ok(Some(line))
    }

    /// Replaces `$Name` and `$!`.
    fn substitute(&self, line: &str, state: &mut State) -> Result<String> {
        let mut pieces = line.split('$');
        let mut result = String::from(pieces.next().unwrap_or_default());
        let fits = |text: &str| {
            ensure!(
                text.len() <= MAX_TEXT_LINE,
                VX_FAILURE,
                "the statement is past the limit of {MAX_TEXT_LINE} bytes"
            );
            Ok(())
        };
        for piece in pieces {
            let (name, rest) = piece.split_at(
                piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len()),
            );
            match state.variables.get(name) {
                Some(value) => result.extend([value, rest]),
                None if is_variable(name) => bail!(VX_FAILURE, "there is no variable {name}"),
                None => result.extend([if piece.starts_with('!') { &self.prefix } else { "$" }, piece]),
            }
            fits(&result)?;
        }
        fits(&result).and_then(|()| state.spend(0, result.len().saturating_sub(line.len()))).map(|()| result)
    }

    fn test(&self, line: &str, state: &mut State) -> Result<Branch> {
        let line = compute(&self.substitute(line, state)?, None);
        let malformed = || error!(VX_FAILURE, "{line:?} must compare two integers by ==, !=, <, >, <= or >=");
        let [_, left, relation, right] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(malformed());
        };
        let (left, right) = evaluate(left, None).zip(evaluate(right, None)).ok_or_else(malformed)?;
        let holds = match relation {
            "==" => left == right,
            "!=" => left != right,
            "<" => left < right,
            ">" => left > right,
            "<=" => left <= right,
            ">=" => left >= right,
            _ => return Err(malformed()),
        };
        Ok(if holds { Branch::Taken } else { Branch::Open })
    }
}

pub fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn parse_loop(line: &str) -> Result<Loop> {
    let parse = || {
        let ["for", letter, "in", range] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let &[letter @ b'a'..=b'z'] = letter.as_bytes() else { return None };
        let (range, step) = range.split_once(',').unwrap_or((range, "1"));
        let (first, last) = range.split_once(':')?;
        let step = step.parse().ok().filter(|&step| step > 0)?;
        Some(Loop { letter, values: (evaluate(first, None)?..=evaluate(last, None)?).step_by(step) })
    };
    parse().ok_or_else(|| error!(VX_FAILURE, "{line:?} must be like \"for i in 0:9\" or \"for i in 0:9,3\""))
}

/// Replaces each expression in braces with its value.
fn compute(line: &str, counter: Option<(u8, i64)>) -> String {
    let mut pieces = line.split('{');
    let mut result = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.split_once('}').and_then(|(inside, rest)| Some((evaluate(inside, counter)?, rest))) {
            Some((value, rest)) => result.extend([&value.to_string(), rest]),
            None => result.extend(["{", piece]),
        }
    }
    result
}
