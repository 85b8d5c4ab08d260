//! Copies the deep subjects for the test `deep`. They lose their opening comments, which `include!` does not accept.

use std::path::Path;
use std::{env, fs};

fn main() {
    let copies = env::var_os("OUT_DIR").unwrap();
    for folder in ["tuned", "fresh"].map(|name| Path::new("../../tests/benches/depth").join(name)) {
        println!("cargo::rerun-if-changed={}", folder.display());
        for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let code = fs::read_to_string(file.path()).unwrap().replace("//!", "//");
            fs::write(Path::new(&copies).join(file.file_name()), code).unwrap();
        }
    }
}
