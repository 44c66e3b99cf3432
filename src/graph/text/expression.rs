//! Integer arithmetic: `+`, `-`, `*`, `/` and parentheses, over numbers and the letter of a loop.

/// Absent if the text is anything else, overflows, or divides by zero.
pub fn evaluate(text: &str, counter: Option<(u8, i64)>) -> Option<i64> {
    let mut parser = Parser { rest: text.as_bytes(), counter };
    parser.sum(0).filter(|_| parser.rest.is_empty())
}

const MAX_NESTING: usize = 32;

struct Parser<'a> {
    rest: &'a [u8],
    counter: Option<(u8, i64)>,
}

impl Parser<'_> {
    fn take(&mut self, accepts: impl Fn(u8) -> bool) -> Option<u8> {
        let (&first, rest) = self.rest.split_first().filter(|(first, _)| accepts(**first))?;
        self.rest = rest;
        Some(first)
    }

    fn sum(&mut self, depth: usize) -> Option<i64> {
        let mut sum = self.product(depth)?;
        while let Some(sign) = self.take(|byte| b"+-".contains(&byte)) {
            sum = if sign == b'+' { i64::checked_add } else { i64::checked_sub }(sum, self.product(depth)?)?;
        }
        Some(sum)
    }

    fn product(&mut self, depth: usize) -> Option<i64> {
        let mut product = self.factor(depth)?;
        while let Some(sign) = self.take(|byte| b"*/".contains(&byte)) {
            product =
                if sign == b'*' { i64::checked_mul } else { i64::checked_div }(product, self.factor(depth)?)?;
        }
        Some(product)
    }

    fn factor(&mut self, depth: usize) -> Option<i64> {
        match self.take(|_| depth < MAX_NESTING)? {
            b'-' => self.factor(depth + 1)?.checked_neg(),
            b'(' => self.sum(depth + 1).filter(|_| self.take(|byte| byte == b')').is_some()),
            first @ b'0'..=b'9' => {
                let mut digits = std::iter::once(first)
                    .chain(std::iter::from_fn(|| self.take(|byte| byte.is_ascii_digit())));
                digits.try_fold(0i64, |number, digit| {
                    number.checked_mul(10)?.checked_add((digit - b'0').into())
                })
            }
            letter => self.counter.filter(|counter| counter.0 == letter).map(|counter| counter.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_has_the_usual_precedence_and_anything_else_has_no_value() {
        for (text, value) in
            [("2+3*4", 14), ("(2+3)*4", 20), ("9-4-2", 3), ("64/4/2", 8), ("-i+1", -4), ("007", 7)]
        {
            assert_eq!(evaluate(text, Some((b'i', 5))), Some(value), "{text}");
        }
        let deep = "(".repeat(4000);
        for text in ["", "j", "1/0", "1+", "(1", "1)", "1,2", "0.5", "U008", "9999999999*9999999999", &deep] {
            assert_eq!(evaluate(text, Some((b'i', 5))), None, "{text}");
        }
    }
}
