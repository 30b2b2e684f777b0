//! As much of `sh` as the bake tests use. Git's own shell cannot fork under wine.

mod programs;

use std::collections::HashMap;
use std::io::{self, Write};
use std::{env, fs, process};

/// It runs a script as it reads it, and passes over a part by reading it with `runs` off.
struct Shell<'a> {
    rest: &'a str,
    /// `$0` and the others.
    arguments: &'a [String],
    variables: HashMap<String, String>,
}

fn main() {
    let words: Vec<_> = env::args().skip(1).collect();
    let (script, arguments) = match &*words[0] {
        "-c" => (words[1].clone(), &words[2..]),
        file => (fs::read_to_string(file).unwrap(), &words[..]),
    };
    let mut shell = Shell { rest: &script, arguments, variables: env::vars().collect() };
    process::exit(i32::from(!shell.list(true, &mut io::stdout())));
}

impl Shell<'_> {
    fn take(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start_matches(' ');
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn list(&mut self, runs: bool, out: &mut dyn Write) -> bool {
        let mut is_good = true;
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\n', ';']);
            if self.take("#") {
                self.rest = self.rest.split_once('\n').unwrap_or_default().1;
                continue;
            }
            if self.rest.is_empty() || ["}", ")", "done", "do"].iter().any(|end| self.take(end)) {
                return is_good;
            }
            is_good = self.command(runs, out);
            while let Some(sign) = ["&&", "||"].into_iter().find(|sign| self.take(sign)) {
                let is_due = is_good == (sign == "&&");
                let next = self.command(runs && is_due, out);
                is_good = if is_due { next } else { is_good };
            }
        }
    }

    fn command(&mut self, runs: bool, out: &mut dyn Write) -> bool {
        let (mut printed, mut words, mut is_good) = (Vec::new(), Vec::new(), true);
        if self.take("! ") {
            return !self.command(runs, out);
        } else if self.take("{ ") {
            is_good = self.list(runs, &mut printed);
        } else if self.take("for ") {
            let header = self.words(runs);
            self.list(false, out);
            let body = self.rest;
            for value in header.iter().skip(2).filter(|_| runs) {
                self.variables.insert(header[0].clone(), value.clone());
                self.list(true, out);
                self.rest = body;
            }
            self.list(false, out);
        } else if self.take("until ") {
            let (start, mut is_over) = (self.rest, false);
            while !is_over {
                self.rest = start;
                is_over = self.list(runs, out) || !runs;
                self.list(!is_over, out);
            }
        } else {
            words = self.words(runs);
        }
        let mut file = None;
        if !self.take(">&2") && self.take(">") {
            let (appends, path) = (self.take(">"), self.words(runs).concat());
            let mut options = fs::File::options();
            options.write(true).create(true).append(appends).truncate(!appends);
            file = runs.then(|| options.open(path).unwrap());
        }
        if let Some(first) = words.first().filter(|_| runs) {
            match first.split_once('=') {
                Some((name, _)) => {
                    self.variables.insert(name.into(), words.join(" ")[name.len() + 1..].into());
                }
                None => is_good = programs::run(&words, &mut printed).unwrap_or(false),
            }
        }
        file.as_mut().map_or(out, |file| file).write_all(&printed).unwrap();
        is_good
    }

    /// Up to the end of a command, or to where its output goes.
    fn words(&mut self, runs: bool) -> Vec<String> {
        let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
        while let Some(next) = self.rest.chars().next() {
            if quote.is_none() && ";\n&|>)".contains(next) {
                break;
            }
            self.rest = &self.rest[next.len_utf8()..];
            match (next, quote) {
                (_, Some(open)) if next == open => quote = None,
                ('"' | '\'', None) => (quote, _) = (Some(next), word.get_or_insert_default()),
                (' ', None) => words.extend(word.take()),
                ('\\', Some('"')) => {
                    word.get_or_insert_default().push_str(&self.rest[..1]);
                    self.rest = &self.rest[1..];
                }
                ('$', None | Some('"')) => {
                    for (at, part) in self.expand(runs, quote.is_none()).iter().enumerate() {
                        words.extend(word.take_if(|_| at > 0));
                        word.get_or_insert_default().push_str(part);
                    }
                }
                _ => word.get_or_insert_default().push(next),
            }
        }
        words.into_iter().chain(word).collect()
    }

    fn expand(&mut self, runs: bool, splits: bool) -> Vec<String> {
        let value = if self.take("@") {
            return self.arguments[1..].to_vec();
        } else if self.take("(") {
            let mut printed = Vec::new();
            self.list(runs, &mut printed);
            String::from_utf8(printed).unwrap().trim_end().to_owned()
        } else {
            let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_');
            let (name, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            self.rest = rest;
            let argument = name.parse().ok().and_then(|at: usize| self.arguments.get(at));
            argument.or(self.variables.get(name)).cloned().unwrap_or_default()
        };
        if splits { value.split_whitespace().map(str::to_owned).collect() } else { vec![value] }
    }
}
