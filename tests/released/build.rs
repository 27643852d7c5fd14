fn main() {
    tablesmith_gen::build("target-defs");
}
