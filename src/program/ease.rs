//! The eases that a key may name. No player knows them: the compiler stores their polynomials.

use super::declare::choice;
use super::schema::Choice;

choice! {
    /// How a value gets from one key to the next.
    #[derive(Copy, Eq)]
    Ease {
        /// At a steady rate.
        Linear = "linear",
        /// Slowly at both ends, as `smoothstep` does.
        Smooth = "smooth",
        /// It stays as it is, and jumps on arrival.
        Hold = "hold",
    }
}

impl Ease {
    /// Its [`Stop::easing`](crate::program::Stop::easing).
    pub fn polynomial(self) -> &'static [f64] {
        match self {
            Self::Linear => &[1.0],
            Self::Smooth => &[0.0, 3.0, -2.0],
            Self::Hold => &[],
        }
    }

    /// The ease that compiles to `polynomial`, if there is one.
    pub fn of_polynomial(polynomial: &[f64]) -> Option<Self> {
        Self::all().find(|ease| ease.polynomial() == polynomial)
    }
}
