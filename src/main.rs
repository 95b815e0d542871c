fn main() -> std::process::ExitCode {
    tokenwring::cli::main()
}
