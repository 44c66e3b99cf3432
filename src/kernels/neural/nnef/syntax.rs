//! The flat syntax of NNEF: a version, and one graph of assignments that each call one operation.

use crate::types::{Result, bail, ensure};

/// Arrays and tuples inside each other. No operation takes more than two levels.
const MAX_NESTING: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Term<'a> {
    Name(&'a str),
    Text(&'a str),
    Integer(i32),
    Scalar(f32),
    /// An array or a tuple.
    List(Vec<Term<'a>>),
}

pub struct Assignment<'a> {
    pub results: Vec<&'a str>,
    pub operation: &'a str,
    /// The type in angle brackets.
    pub generic: Option<&'a str>,
    /// Each with its name, if it has one.
    pub arguments: Vec<(Option<&'a str>, Term<'a>)>,
}

pub struct Parser<'a> {
    rest: &'a str,
    /// That of the last token, from 1.
    pub line: usize,
    /// That of the start of `rest`.
    next_line: usize,
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| is_word(first) && !first.is_ascii_digit())
}

/// The length of the token at the start of a text.
fn token_length(text: &str) -> usize {
    let until = |from: usize, goes_on: &dyn Fn(usize, char) -> bool| {
        text.char_indices().skip(from).find(|&(at, next)| !goes_on(at, next)).map_or(text.len(), |(at, _)| at)
    };
    match text.chars().next() {
        None => 0,
        Some('-') if text.starts_with("->") => 2,
        Some(quote @ ('\'' | '"')) => {
            let end = until(1, &|_, next| next != quote && next != '\n');
            end + usize::from(text[end..].starts_with(quote))
        }
        Some('-' | '0'..='9') => until(1, &|at, next| {
            is_word(next) || next == '.' || "+-".contains(next) && text[..at].ends_with(['e', 'E'])
        }),
        Some(first) if is_word(first) => until(1, &|_, next| is_word(next)),
        Some(other) => other.len_utf8(),
    }
}

fn unexpected<T>(token: &str, wanted: &str) -> Result<T> {
    ensure!(!token.is_empty(), VX_ERROR_INVALID_FORMAT, "the text ends where {wanted} should be");
    let shown: String = token.chars().take(40).collect();
    bail!(VX_ERROR_INVALID_FORMAT, "there is {shown:?} where {wanted} should be")
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, next_line: 1 }
    }

    /// Empty at the end of the text.
    fn peek(&mut self) -> &'a str {
        loop {
            let text = self.rest.trim_start();
            self.next_line += self.rest[..self.rest.len() - text.len()].matches('\n').count();
            self.rest = text;
            if !text.starts_with('#') {
                return &text[..token_length(text)];
            }
            self.rest = &text[text.find('\n').unwrap_or(text.len())..];
        }
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        (self.rest, self.line) = (&self.rest[token.len()..], self.next_line);
        token
    }

    fn accept(&mut self, token: &str) -> bool {
        self.peek() == token && self.next() == token
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        let token = self.next();
        if token == wanted { Ok(()) } else { unexpected(token, &format!("{wanted:?}")) }
    }

    fn name(&mut self) -> Result<&'a str> {
        let token = self.next();
        if is_name(token) { Ok(token) } else { unexpected(token, "a name") }
    }

    /// Items between commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(close) {
            if !items.is_empty() && !self.accept(",") {
                return unexpected(self.next(), &format!("\",\" or {close:?}"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn term(&mut self, depth: usize) -> Result<Term<'a>> {
        ensure!(
            depth <= MAX_NESTING,
            VX_ERROR_INVALID_FORMAT,
            "lists are nested more than {MAX_NESTING} deep"
        );
        let token = self.next();
        let text = ['\'', '"'].iter().find_map(|&quote| token.strip_prefix(quote)?.strip_suffix(quote));
        let term = match token {
            "[" => Some(Term::List(self.list("]", |parser| parser.term(depth + 1))?)),
            "(" => Some(Term::List(self.list(")", |parser| parser.term(depth + 1))?)),
            _ if is_name(token) => Some(Term::Name(token)),
            _ if text.is_some() => text.map(Term::Text),
            _ => token.parse().map(Term::Integer).or_else(|_| token.parse().map(Term::Scalar)).ok(),
        };
        term.map_or_else(|| unexpected(token, "a value"), Ok)
    }

    /// Reads up to the first assignment, and returns the names of the graph's inputs and of its outputs.
    pub fn head(&mut self) -> Result<[Vec<&'a str>; 2]> {
        self.expect("version")?;
        let version = self.next();
        if !version.starts_with("1.") {
            return unexpected(version, "a version of 1.x");
        }
        self.expect(";")?;
        while self.accept("extension") {
            while !self.accept(";") {
                self.name()?;
                self.accept(",");
            }
        }
        ensure!(
            !self.accept("fragment"),
            VX_ERROR_NOT_SUPPORTED,
            "fragments are not supported; flatten the model"
        );
        self.expect("graph")?;
        self.name()?;
        let mut names = |after: &str| {
            self.expect("(")?;
            let names = self.list(")", Self::name)?;
            self.expect(after).map(|()| names)
        };
        Ok([names("->")?, names("{")?])
    }

    /// The next assignment with the line that it starts on, or none at the end of the graph and the text.
    pub fn assignment(&mut self) -> Result<Option<(usize, Assignment<'a>)>> {
        if self.accept("}") {
            return match self.next() {
                "" => Ok(None),
                token => unexpected(token, "the end"),
            };
        }
        let line = self.next_line;
        let results = if self.accept("[") { self.list("]", Self::name)? } else { vec![self.name()?] };
        self.expect("=")?;
        let operation = self.name()?;
        let generic = self
            .accept("<")
            .then(|| self.name().and_then(|name| self.expect(">").map(|()| name)))
            .transpose()?;
        self.expect("(")?;
        let arguments = self.list(")", |parser| match parser.term(0)? {
            Term::Name(name) if parser.accept("=") => Ok((Some(name), parser.term(0)?)),
            term => Ok((None, term)),
        })?;
        self.expect(";")?;
        Ok(Some((line, Assignment { results, operation, generic, arguments })))
    }
}
