fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    println!("{}", bpe_openai::o200k_base().count(text.as_str()));
}
