const FRAGMENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sprite.frag.spv"));

fn main() {
    assert_eq!(FRAGMENT[..4], 0x0723_0203_u32.to_le_bytes());
    println!("sprite.frag is {} bytes of SPIR-V", FRAGMENT.len());
}
