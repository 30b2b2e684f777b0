//! Random changes, against a model that works every step out afresh. `DEPGRAPH_CASES` sets how
//! many projects there are.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use super::{Random, rule};
use crate::project::Project;

/// Drops comments, and reads what `include` lines name, if it is there.
const COMPILER: &str = r#"{ echo "$3"; cat preset; grep -v '^#' "$1"; } >"$2"
includes=$(sed -n 's/^include //p' "$1")
for file in $includes; do ! [ -e $file ] || cat $file >>"$2"; done
echo "$2:" $includes >"$2.d"
"#;
const LINK: &str = r#"cat "$1" $(sed -n 's/^hard //p' "$1") >"$2"; true"#;
const SPLIT: &str = r#"
[[rule]]
name = "split"
sources = ["baked/*/*.o"]
out_dir = "baked/parts/{stem}"
command = ["sh", "-c", 'for n in $(sed -n "s/^part //p" $0); do echo $0 >$1/$n.part; done', "{source}", "{out_dir}"]
"#;
const GATHER: &str = r#"
[[rule]]
name = "all"
sources = ["baked/parts/**/*.part"]
gather = true
variants = ["q"]
outputs = ["baked/all-{q}"]
command = ["sh", "-c", '{ echo {q} "$@"; cat "$@"; } >{output}', "sh", "{sources}"]
"#;

type Texts = BTreeMap<String, String>;

#[derive(Default)]
struct World {
    sources: Texts,
    flag: usize,
    folder: usize,
    qualities: usize,
    has_no_split: bool,
}

/// All that a step's outputs rest on, and those outputs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    basis: String,
    outputs: Texts,
}

fn words<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| line.strip_prefix(prefix))
}

impl World {
    fn qualities(&self) -> &[&str] {
        [&["hd"][..], &["hd", "sd"], &["sd"]][self.qualities]
    }

    fn config(&self) -> String {
        let Self { flag, folder, .. } = self;
        format!(
            "[variants]\nq = {:?}\n[[rule]]\nname = 'compile'\nsources = ['src/*.txt']\n\
             outputs = ['baked/{folder}/{{stem}}.o']\ninputs = ['preset']\ndepfile = '{{output}}.d'\n\
             command = ['sh', 'compiler', '{{source}}', '{{output}}', '{flag}']\n{}{}{GATHER}",
            self.qualities(),
            rule("link", "*.ref", "baked/{stem}.bin", LINK, ""),
            if self.has_no_split { "" } else { SPLIT },
        )
    }

    /// By name.
    fn steps(&self) -> BTreeMap<String, Step> {
        let (mut steps, mut files) = (BTreeMap::new(), self.sources.clone());
        let mut add = |files: &mut Texts, name, basis: String, outputs: Texts| {
            files.extend(outputs.clone());
            steps.insert(name, Step { basis, outputs });
        };
        let stems = |start: &'static str, end: &'static str| {
            let stem =
                move |path: &str| Some(path.strip_prefix(start)?.strip_suffix(end)?.to_owned());
            self.sources.iter().filter_map(move |(path, text)| Some((stem(path)?, path, text)))
        };
        for (stem, path, text) in stems("src/", ".txt") {
            let read: Vec<_> = words(text, "include ").map(|it| self.sources.get(it)).collect();
            let code = text.split_inclusive('\n').filter(|line| !line.starts_with('#'));
            let code: String = code.chain(read.iter().flatten().map(|it| it.as_str())).collect();
            let (object, tool) =
                (format!("baked/{}/{stem}.o", self.folder), &self.sources["compiler"]);
            let code = format!("{}\n{}{code}", self.flag, self.sources["preset"]);
            let basis = format!("{:?}", (text, read, tool, &object, &code));
            add(
                &mut files,
                format!("compile {path}"),
                basis,
                [(object.clone(), code.clone())].into(),
            );
            if !self.has_no_split {
                let part = |n| (format!("baked/parts/{stem}/{n}.part"), format!("{object}\n"));
                let parts = words(&code, "part ").map(part).collect();
                add(&mut files, format!("split {object}"), code, parts);
            }
        }
        for (stem, path, text) in stems("", ".ref") {
            let read: Vec<_> = words(text, "hard ").map(|it| files.get(it).cloned()).collect();
            let output = [text].into_iter().chain(read.iter().flatten()).cloned().collect();
            let outputs = [(format!("baked/{stem}.bin"), output)].into();
            add(&mut files, format!("link {path}"), format!("{:?}", (text, read)), outputs);
        }
        let (paths, texts): (Vec<_>, String) =
            files.clone().into_iter().filter(|it| it.0.ends_with(".part")).unzip();
        for q in self.qualities().iter().filter(|_| !paths.is_empty()) {
            let all = format!("{q} {}\n{texts}", paths.join(" "));
            add(
                &mut files,
                format!("all [q={q}]"),
                all.clone(),
                [(format!("baked/all-{q}"), all)].into(),
            );
        }
        steps
    }

    fn change(&mut self, random: &mut Random) {
        let mut pick = |count| random.below(count);
        let (kind, [n, m]) = (pick(3), [pick(4), pick(4)]);
        let name =
            |n| [format!("src/{n}.txt"), format!("inc/{n}"), format!("{n}.ref")][kind].clone();
        let line = |pick: &mut dyn FnMut(usize) -> usize| match (kind, pick(4)) {
            (0, 0) => format!("include inc/{}\n", pick(4)),
            (0, 1) => format!("# {}\n", pick(4)),
            (2, 0) => format!("hard inc/{}\n", pick(4)),
            (2, 1 | 2) => format!("hard baked/{}/{}.o\n", pick(2), pick(4)),
            _ => format!("part {}\n", pick(4)),
        };
        match pick(16) {
            0..=5 => {
                _ = self.sources.insert(name(n), (0..pick(4)).map(|_| line(&mut pick)).collect())
            }
            6..=8 => {
                let swap = |text: &mut String| {
                    *text = text.replacen(&format!("{n}\n"), &format!("{m}\n"), 1)
                };
                self.sources.values_mut().for_each(swap);
            }
            9 => _ = self.sources.remove(&name(n)),
            10 => _ = self.sources.remove(&name(n)).map(|text| self.sources.insert(name(m), text)),
            11 => _ = self.sources.insert("preset".into(), format!("preset {m}\n")),
            12 => _ = self.sources.insert("compiler".into(), format!("{COMPILER}# {m}\n")),
            13 => (self.flag, self.folder) = (n % 2, m % 2),
            14 => self.qualities = kind,
            _ => self.has_no_split = m == 0,
        }
        // A depfile may name an absent file only if the step is observed.
        for n in (0..4).filter(|_| !cfg!(target_os = "linux")) {
            self.sources.entry(format!("inc/{n}")).or_default();
        }
    }

    /// Every file keeps its modification time, so that only its content tells.
    fn save(&self, project: &Project) {
        for path in project.files().keys().filter(|it| !it.starts_with("baked/")) {
            if !self.sources.contains_key(path) {
                project.remove(path);
            }
        }
        for (path, text) in &self.sources {
            project.write(path, text);
            let file = fs::File::options().write(true).open(project.path(path)).unwrap();
            file.set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        project.configure(&self.config());
    }
}

fn play(seed: u64) -> usize {
    let (project, mut random, mut world) = (Project::bare(&[]), Random(seed), World::default());
    world.sources = [("compiler".into(), COMPILER.into()), ("preset".into(), String::new())].into();
    // Only its folder's time can tell that an absent include was absent all through a step.
    fs::create_dir(project.path("inc")).unwrap();
    (0..30).for_each(|_| world.change(&mut random));
    let (flags, mut count) = (["", "--no-cache"][seed as usize % 2], 0);
    let (mut last, mut seen) = (BTreeMap::<String, Step>::new(), BTreeSet::new());
    for round in 0..40 {
        (0..random.below(4)).for_each(|_| world.change(&mut random));
        world.save(&project);
        let steps = world.steps();
        let mut is_altered = false;
        let made =
            last.iter().flat_map(|(name, step)| step.outputs.keys().map(move |it| (name, it)));
        if let Some((name, output)) = made.clone().nth(random.below(4 * made.count() + 1)) {
            // An edited output whose rule is gone is the user's.
            if round % 2 == 0 || world.has_no_split {
                project.remove(output)
            } else {
                project.write(output, "altered")
            }
            is_altered = project.has(output);
            last.remove(&name.clone());
        }

        let due = steps.iter().filter(|&(name, step)| last.get(name) != Some(step));
        let expected = due.map(|(name, step)| {
            let is_new = seen.insert((name.clone(), step.clone())) || !flags.is_empty();
            format!("{} {name}", if is_new { "ran" } else { "cached" })
        });
        let expected = Vec::from_iter(expected.collect::<BTreeSet<_>>());
        assert_eq!(project.bake(flags), expected, "seed {seed}, round {round}");
        assert_eq!(project.has("depgraph-set-aside"), is_altered, "seed {seed}, round {round}");
        is_altered.then(|| project.remove("depgraph-set-aside"));
        let mut baked = project.files();
        if round % 8 == 7 {
            assert_eq!(baked, project.clean_bake(), "seed {seed}, round {round}");
        }
        baked.retain(|path, _| path.starts_with("baked/"));
        let baked =
            baked.into_iter().map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()));
        let outputs: Texts = steps.values().flat_map(|step| step.outputs.clone()).collect();
        assert_eq!(baked.collect::<Texts>(), outputs, "seed {seed}, round {round}");
        (last, count) = (steps, count + expected.len());
    }
    count
}

#[test]
fn after_any_change_the_outputs_are_a_clean_bakes_and_no_step_ran_without_need() {
    let cases = env::var("DEPGRAPH_CASES").map_or(6, |text| text.parse().unwrap());
    assert!((0..cases).map(play).sum::<usize>() > 20 * cases as usize);
}
