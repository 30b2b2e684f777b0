//! The programs that the tests' scripts call, with only the flags that they use.

use std::io::{self, Write};
use std::path::Path;
use std::{env, fs, process, thread, time::Duration};

/// Says whether it has succeeded.
pub fn run(words: &[String], out: &mut Vec<u8>) -> io::Result<bool> {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    match words[..] {
        ["true"] => {}
        ["exit", code] => process::exit(code.parse().unwrap()),
        ["echo", ref words @ ..] => writeln!(out, "{}", words.join(" "))?,
        ["printf", text] => write!(out, "{text}")?,
        ["cat", ref files @ ..] => {
            let read = files.iter().map(|file| fs::read(file).map(|bytes| out.extend(bytes)));
            return Ok(read.filter(Result::is_err).count() == 0);
        }
        ["head", "-c", count, file] => {
            out.extend(fs::read(file)?.iter().take(count.parse().unwrap()));
        }
        ["touch", file] => _ = fs::File::options().append(true).create(true).open(file)?,
        ["sleep", seconds] => thread::sleep(Duration::from_secs_f64(seconds.parse().unwrap())),
        ["[", "-e", file, "]"] => return Ok(Path::new(file).exists()),
        ["[", left, "=", right, "]"] => return Ok(left == right),
        ["grep", "-q", part, file] => return Ok(fs::read_to_string(file)?.contains(part)),
        ["grep", "-v", "^#", file] => {
            let text = fs::read_to_string(file)?;
            let kept = text.lines().filter(|line| !line.starts_with('#'));
            out.extend(kept.flat_map(|line| line.bytes().chain(*b"\n")));
        }
        ["sed", "-n", script, file] => {
            let (start, text) = (&script[3..script.len() - 3], fs::read_to_string(file)?);
            let kept = text.lines().filter_map(|line| line.strip_prefix(start));
            out.extend(kept.flat_map(|line| line.bytes().chain(*b"\n")));
        }
        ["sh", ref words @ ..] => {
            return Ok(process::Command::new(env::current_exe()?).args(words).status()?.success());
        }
        _ => panic!("this shell has no {words:?}"),
    }
    Ok(true)
}
