//! Exact probabilities.
//!
//! Pity raises a chance to a power of up to 500. `num-rational` reduces every result, which for such
//! numbers would let one table keep a rule busy for minutes. These are reduced only while they are short.

use num_bigint::BigUint;

/// A fraction with a longer denominator is neither reduced nor written out.
const LONGEST_BITS: u64 = 4096;

/// A percentage has this many decimal places, unless it needs more.
const PLACES: u32 = 4;

/// A number from 0 upwards.
#[derive(Debug, Clone)]
pub struct Fraction {
    numerator: BigUint,
    denominator: BigUint,
}

impl Fraction {
    /// `whole` must not be 0.
    pub fn of(part: u64, whole: u64) -> Self {
        Self::reduced(part.into(), whole.into())
    }

    fn reduced(numerator: BigUint, denominator: BigUint) -> Self {
        if denominator.bits() > LONGEST_BITS {
            return Self { numerator, denominator };
        }
        let mut divisor = denominator.clone();
        let mut rest = numerator.clone();
        while rest != BigUint::ZERO {
            let next = &divisor % &rest;
            divisor = std::mem::replace(&mut rest, next);
        }
        Self { numerator: numerator / &divisor, denominator: denominator / &divisor }
    }

    pub fn is_zero(&self) -> bool {
        self.numerator == BigUint::ZERO
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::reduced(
            &self.numerator * &other.denominator + &other.numerator * &self.denominator,
            &self.denominator * &other.denominator,
        )
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::reduced(&self.numerator * &other.numerator, &self.denominator * &other.denominator)
    }

    /// With `self` the chance to miss, which is below 1: how much likelier a pity of `rolls` makes a
    /// guaranteed entry in the long run, and how much likelier any other.
    ///
    /// With a chance q to miss, a hit comes every (1 − qⁿ) / (1 − q) rolls on average. So the first
    /// factor is 1 / (1 − qⁿ), and what that leaves for the rest is (1 − qⁿ⁻¹) / (1 − qⁿ).
    pub fn pity_factors(&self, rolls: u32) -> [Self; 2] {
        let all = self.denominator.pow(rolls);
        let all_but_the_last = self.numerator.pow(rolls - 1);
        let denominator = &all - &all_but_the_last * &self.numerator;
        let of_others = &all - &all_but_the_last * &self.denominator;
        [Self::reduced(all, denominator.clone()), Self::reduced(of_others, denominator)]
    }

    /// Such as `3/500`. None if it has over 1,200 digits or so.
    pub fn written(&self) -> Option<String> {
        let is_short = self.denominator.bits() <= LONGEST_BITS;
        is_short.then(|| format!("{}/{}", self.numerator, self.denominator))
    }

    /// A chance as a percentage, rounded half up. It has as many places as it takes to show three
    /// digits, and to keep what is uncertain from reading as 100.
    pub fn percent(&self) -> String {
        if self.is_zero() || self.numerator >= self.denominator {
            return if self.is_zero() { "0" } else { "100" }.into();
        }
        let mut places = PLACES;
        loop {
            let certain = BigUint::from(10_u32).pow(places + 2);
            let doubled = &self.numerator * &certain * 2_u32;
            let rounded = (doubled + &self.denominator) / (&self.denominator * 2_u32);
            if rounded >= BigUint::from(100_u32) && rounded < certain {
                let places = places as usize;
                let digits = format!("{:0>width$}", rounded.to_string(), width = places + 1);
                let (whole, decimals) = digits.split_at(digits.len() - places);
                let written = format!("{whole}.{decimals}");
                return written.trim_end_matches('0').trim_end_matches('.').into();
            }
            places += 1;
        }
    }
}

impl Default for Fraction {
    fn default() -> Self {
        Self::of(0, 1)
    }
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Self) -> bool {
        &self.numerator * &other.denominator == &other.numerator * &self.denominator
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_never_0_or_100_unless_it_is_so() {
        let percent = |part, whole| Fraction::of(part, whole).percent();
        assert_eq!([percent(0, 7), percent(7, 7), percent(1, 10)], ["0", "100", "10"]);
        assert_eq!([percent(2, 3), percent(3, 500)], ["66.6667", "0.6"]);
        assert_eq!(percent(1, 3_000_000_000), "0.0000000333");
        assert_eq!(percent(999_999_999, 1_000_000_000), "99.9999999");
    }
}
