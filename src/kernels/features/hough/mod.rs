//! Line segments by the progressive probabilistic Hough transform.
//!
//! Points vote one by one, in an order that is shuffled alike at every run. When a line has enough votes, its
//! segment leaves the image and takes its votes back. Each step depends on the last, so one thread does them all.

mod corridor;
mod votes;

use self::corridor::Corridor;
use self::votes::Votes;
use super::Listing;
use super::bitmap::{Bitmap, ones, read_rows};
use crate::kernels::bits::pack;
use crate::kernels::prelude::*;
use crate::types::ensure;

pub static HOUGH_LINES_P: Kernel = Kernel {
    name: "org.khronos.openvx.hough_lines_p",
    id: VX_KERNEL_HOUGH_LINES_P as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("params", VX_TYPE_HOUGH_LINES_PARAMS),
        Param::output("lines_array", VX_TYPE_ARRAY),
        Param::output("num_lines", VX_TYPE_SCALAR).optional(),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let (input, settings) = (node.image(0, &[U8, U1])?, node.scalar(1, VX_TYPE_HOUGH_LINES_PARAMS)?);
    let (listing, writes) = Listing::settle(node, VX_TYPE_LINE_2D)?;
    let bits = if input.format == U1 { input } else { node.temporary(input.with_format(U1)) };
    if input.format != U1 {
        pack(node, input, bits);
    }
    node.task(
        Hough { size: input.size(), listing, search: Search::default() },
        &[bits.value, settings.value],
        &writes,
    );
    Ok(())
}

/// A column and a row.
type Point = [u32; 2];

#[derive(Clone, Default)]
struct Search {
    /// The points that are in no segment yet.
    remaining: Bitmap,
    voted: Bitmap,
    queue: Vec<Point>,
    votes: Votes,
    corridor: Corridor,
    lines: Vec<vx_line2d_t>,
}

impl Search {
    /// Queues the remaining points in a random order.
    fn shuffle(&mut self) {
        let mut state = 0u64;
        self.queue.clear();
        for (y, words) in (0..).zip(self.remaining.rows().chunks(self.remaining.stride)) {
            for (left, &word) in (0..).step_by(64).zip(words).filter(|(_, word)| **word != 0) {
                self.queue.extend(ones(word).map(|bit| [left + bit, y]));
            }
        }
        for last in 1..self.queue.len() {
            // Knuth's linear congruential generator. The high half of a product scales it to the range.
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            self.queue.swap(last, ((u128::from(state) * (last as u128 + 1)) >> 64) as usize);
        }
    }

    #[inline(always)]
    fn find_lines<S: Simd>(&mut self, simd: S, size: (u32, u32), settings: &vx_hough_lines_p_t) {
        self.lines.clear();
        for &[x, y] in &self.queue {
            if !self.remaining.get(x, y) {
                continue;
            }
            self.voted.flip(x, y);
            let Some(normal) = self.votes.cast(simd, [x, y]) else { continue };
            let allows = |normal| self.votes.allows(normal);
            let line = self.corridor.follow(&self.remaining, size, [x, y], normal, settings, allows);
            for &[x, y] in self.corridor.points() {
                self.remaining.flip(x, y);
                if self.voted.get(x, y) {
                    self.votes.withdraw(simd, [x, y]);
                }
            }
            let [dx, dy] = [line.end_x - line.start_x, line.end_y - line.start_y].map(f64::from);
            if (dx * dx + dy * dy).sqrt() >= settings.line_length.into() {
                self.lines.push(line);
            }
        }
    }
}

fn check(settings: &vx_hough_lines_p_t) -> Result<()> {
    let vx_hough_lines_p_t { rho, theta, threshold, line_length, line_gap, theta_max, theta_min } = *settings;
    let field = |is_fine: bool, name: &str, value: &dyn std::fmt::Display, rule: &str| {
        ensure!(
            is_fine,
            VX_ERROR_INVALID_VALUE,
            "parameter 1 (params) has {name} {value}; it must be {rule}"
        );
        Ok(())
    };
    for (name, step) in [("rho", rho), ("theta", theta)] {
        field(step > 0.0 && step.is_finite(), name, &step, "positive and finite")?;
    }
    for (name, angle) in [("theta_max", theta_max), ("theta_min", theta_min)] {
        field(angle.is_finite(), name, &angle, "finite")?;
    }
    for (name, length) in [("line_length", line_length), ("line_gap", line_gap)] {
        field(length >= 0, name, &length, "at least 0")?;
    }
    field((0..=u16::MAX.into()).contains(&threshold), "threshold", &threshold, "from 0 to 65535")
}

/// Reads a U1 image and the settings.
#[derive(Clone)]
struct Hough {
    size: (u32, u32),
    listing: Listing,
    search: Search,
}

impl Task for Hough {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (settings, search) = (inputs.value(1), &mut self.search);
        check(&settings)?;
        search.votes.reset(self.size, &settings)?;
        search.voted.clear(self.size);
        search.remaining.resize(self.size);
        read_rows(search.remaining.rows_mut(), search.voted.stride, inputs.image(0), 0, inputs.valid(0));
        search.shuffle();
        vectorized!(machine.level, |simd| search.find_lines(simd, self.size, &settings));
        self.listing.write(outputs, search.lines.iter().copied(), search.lines.len());
        Ok(())
    }
}
