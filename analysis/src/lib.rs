//! What a shader will do at 16 bits, and why.
