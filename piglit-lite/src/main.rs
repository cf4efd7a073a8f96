fn main() -> std::process::ExitCode {
    piglit_lite::main()
}
