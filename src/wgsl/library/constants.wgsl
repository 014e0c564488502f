/// Half a turn, in radians.
const PI = 3.141592653589793;

/// A whole turn, in radians.
const TAU = 6.283185307179586;

/// The base of natural logarithms.
const E = 2.718281828459045;
