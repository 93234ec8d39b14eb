fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    println!("{}", tiktoken::get_encoding("o200k_base").unwrap().count(&text));
}
