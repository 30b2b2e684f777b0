//! A rule, checked, for one variant.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use depgraph_assets::Variant;
use xxhash_rust::xxh3::xxh3_64;

use super::template::{SLOTS, Slot, Template, Values};
use super::{Environment, Function, Rule, tool};
use crate::base::{Error, path};
use crate::config::{Config, FILE, Glob, RuleEntry};
use crate::scan::Workspace;

pub(crate) struct Recipe {
    /// Which rule it is of.
    pub rule: usize,
    /// That rule's, in the config; or 0.
    pub line: u32,
    pub name: String,
    pub variant: Variant,
    pub sources: Vec<Glob>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Template>,
    pub out_dir: Option<Template>,
    pub depfile: Option<Template>,
    pub report: Option<Template>,
    pub gather: bool,
    pub is_local: bool,
    pub scans: bool,
    pub timeout: Option<Duration>,
    pub stdout: Option<Template>,
    pub version: String,
    pub observes: bool,
    pub has_complete_inputs: bool,
    pub lists_sources: bool,
    /// It is set once a step has shown that its tool cannot work on staged outputs.
    pub is_in_place: AtomicBool,
    /// A hash of the settings that are the same for all its steps, and that may affect their outputs.
    pub settings: u64,
    scratch: Vec<Glob>,
    /// With the rule's constant variables.
    environment: Environment,
    variables: Vec<(String, Template)>,
    passed: Vec<String>,
    /// For a function, its name.
    command: Vec<Template>,
    pub function: Option<Function>,
    /// The file of the command's first word, if that was found and is the same for every step.
    pub tool: Option<String>,

    /// The folders that its outputs go to, where no source of its own is looked for.
    homes: Vec<String>,
}

pub enum Input {
    /// The same files for every step.
    Shared(Glob),
    /// One file, named after the step's source.
    Path(Template),
    /// A step's own pattern, and one that covers those of all steps.
    Pattern(Template, Glob),
}

pub fn compile(project: &Workspace, added: &[Rule]) -> Result<Vec<Recipe>, Error> {
    let config = &project.config;
    let written = config.rules.iter().map(|rule| (rule.get_ref(), None, config.line(rule)));
    let mut recipes: Vec<Recipe> = Vec::new();
    for (index, (rule, function, line)) in
        written.chain(added.iter().map(|it| (&it.entry, it.function.as_ref(), 0))).enumerate()
    {
        let place = if line == 0 { String::new() } else { format!("{FILE}:{line}: ") };
        let within = |error: Error| error.within(format!("{place}rule `{}`", rule.name));
        if recipes.iter().any(|recipe| recipe.name == rule.name) {
            return Err(within(Error::invalid("another rule has this name")));
        }
        check_keys(rule).map_err(within)?;
        for variant in variants(rule, config).map_err(within)? {
            let compiler = Compiler { rule, function, line, config, variant };
            recipes.push(compiler.recipe(index, project.folder()).map_err(within)?);
        }
    }
    Ok(recipes)
}

fn check_keys(rule: &RuleEntry) -> Result<(), Error> {
    Err(Error::invalid(if rule.name.trim().is_empty() {
        "its `name` is empty"
    } else if rule.sources.is_empty() {
        "it has no `sources`"
    } else if rule.outputs.is_empty() && rule.out_dir.is_none() {
        "it has neither `outputs` nor an `out_dir`"
    } else if rule.command.first().is_none_or(String::is_empty) {
        "its `command` is empty"
    } else if rule
        .env
        .keys()
        .chain(&rule.pass_env)
        .any(|name| name.is_empty() || name.contains(['=', '\0']))
    {
        "the name of a variable is empty, or has a `=`"
    } else {
        return Ok(());
    }))
}

fn variants(rule: &RuleEntry, config: &Config) -> Result<Vec<Variant>, Error> {
    let mut all = vec![Variant::new()];
    for key in &rule.variants {
        if SLOTS.iter().any(|slot| slot.0 == key) {
            return Err(Error::invalid(format!(
                "`{{{key}}}` is taken, so no variant has that key"
            )));
        }
        let values = config.variants.get(key).filter(|values| !values.is_empty());
        let values = values.ok_or_else(|| {
            Error::invalid(format!("`{key}` has no values; add `{key} = [...]` under [variants]"))
        })?;
        let each = all.iter().flat_map(|all| values.iter().map(|it| all.clone().with(key, it)));
        all = each.collect::<Result<_, _>>()?;
    }
    all.sort();
    all.dedup();
    Ok(all)
}

struct Compiler<'a> {
    rule: &'a RuleEntry,
    function: Option<&'a Function>,
    line: u32,
    config: &'a Config,
    variant: Variant,
}

impl Compiler<'_> {
    fn recipe(self, index: usize, root: &Path) -> Result<Recipe, Error> {
        let rule = self.rule;
        let optional = |key, text: &Option<String>, last| {
            text.as_ref().map(|text| self.path(key, text, last)).transpose()
        };
        let outputs = rule.outputs.iter().map(|text| self.path("outputs", text, Slot::OutDir));
        let outputs: Vec<_> = outputs.collect::<Result<_, _>>()?;
        let out_dir = optional("out_dir", &rule.out_dir, Slot::Ext)?;
        let command =
            rule.command.iter().map(|text| self.template("command", text, Slot::SourceList));
        let command: Vec<_> = command.collect::<Result<_, _>>()?;
        let uses = |wanted: &[Slot]| {
            command.iter().flat_map(Template::slots).any(|slot| wanted.contains(&slot))
        };
        let names_places = (outputs.is_empty()
            || uses(&[Slot::Output, Slot::Outputs, Slot::OutDir])
            || rule.stdout.is_some())
            && (out_dir.is_none() || uses(&[Slot::OutDir]));
        let variables = rule
            .env
            .iter()
            .map(|(name, text)| Ok((name.clone(), self.template("env", text, Slot::Ext)?)));
        let variables: Vec<_> = variables.collect::<Result<_, Error>>()?;
        let mut environment = if self.function.is_some() {
            Environment::default()
        } else {
            Environment::new(&rule.pass_env)
        };
        variables.iter().for_each(|(name, value)| {
            value.constant().into_iter().for_each(|it| environment.set(name, it))
        });
        let settings =
            (&environment, &rule.env, &rule.version, &rule.stdout, &rule.scratch, rule.observe);
        let settings = xxh3_64(
            &postcard::to_allocvec(&(settings, self.variant_if_used()))
                .expect("strings and lists can be serialized"),
        );
        let homes = outputs.iter().chain(&out_dir).map(|it| path::folder(it.start()));
        Ok(Recipe {
            rule: index,
            line: self.line,
            name: rule.name.clone(),
            sources: rule.sources.iter().map(|text| self.source(text)).collect::<Result<_, _>>()?,
            inputs: rule.inputs.iter().map(|text| self.input(text)).collect::<Result<_, _>>()?,
            depfile: optional("depfile", &rule.depfile, Slot::Output)?,
            report: optional("report", &rule.report, Slot::Output)?,
            gather: rule.gather,
            is_local: rule.local,
            scans: rule.scan.unwrap_or(true),
            timeout: rule.timeout,
            stdout: optional("stdout", &rule.stdout, Slot::Output)?,
            version: rule.version.clone(),
            observes: rule.observe.unwrap_or(true) && self.function.is_none(),
            has_complete_inputs: rule.inputs_complete,
            lists_sources: uses(&[Slot::SourceList]),
            is_in_place: (rule.in_place || !names_places && self.function.is_none()).into(),
            scratch: rule.scratch.iter().cloned().map(Glob::try_from).collect::<Result<_, _>>()?,
            passed: rule.pass_env.clone(),
            function: self.function.cloned(),
            tool: command[0]
                .constant()
                .filter(|_| self.function.is_none())
                .and_then(|word| tool::locate(root, word, &environment)),
            settings,
            environment,
            variables,
            homes: homes.map(path::typed).filter(|home| !home.is_empty()).collect(),
            variant: self.variant,
            outputs,
            out_dir,
            command,
        })
    }

    /// A variable may hold one of its values.
    fn variant_if_used(&self) -> Option<String> {
        (!self.rule.env.is_empty()).then(|| self.variant.to_string())
    }

    /// Placeholders after `last` are worked out later than this key, and so can't be in it.
    fn template(&self, key: &str, text: &str, last: Slot) -> Result<Template, Error> {
        let refuse = |why: String| Err(Error::invalid(format!("in `{key}`, {why}")));
        let (rule, template) = (self.rule, Template::new(text, &self.variant));
        if text.contains('\0') {
            return refuse("there is a NUL character".to_owned());
        }
        if let Some(word) =
            template.unknown.iter().find(|it| self.config.variants.contains_key(*it))
        {
            return refuse(format!("`{{{word}}}` needs `variants = [\"{word}\"]`"));
        }
        for slot in template.slots() {
            let why = match slot {
                _ if slot as u8 > last as u8 => "can't be used",
                Slot::Sources if key != "command" => "can't be used",
                Slot::Source | Slot::Dir | Slot::Stem | Slot::Ext if rule.gather => {
                    "means nothing, as the rule gathers; a command takes `{sources}`"
                }
                Slot::Output | Slot::Outputs if rule.outputs.is_empty() => "needs `outputs`",
                Slot::OutDir if rule.out_dir.is_none() => "needs an `out_dir`",
                Slot::Depfile if rule.depfile.is_none() => "needs a `depfile`",
                Slot::Report if rule.report.is_none() => "needs a `report`",
                _ => continue,
            };
            return refuse(format!("`{{{}}}` {why}", SLOTS[slot as usize].0));
        }
        Ok(template)
    }

    fn path(&self, key: &str, text: &str, last: Slot) -> Result<Template, Error> {
        let template = self.template(key, &text.replace('\\', "/"), last)?;
        match template.unknown.first() {
            Some(word) => {
                Err(Error::invalid(format!("in `{key}`, `{{{word}}}` is no placeholder")))
            }
            None => Ok(template),
        }
    }

    fn source(&self, text: &str) -> Result<Glob, Error> {
        let template = self.template("sources", text, Slot::Report)?;
        let Some(text) = template.constant() else {
            return Err(Error::invalid("in `sources`, only a variant's key is a placeholder"));
        };
        inside("sources", Glob::try_from(text.to_owned())?)
    }

    fn input(&self, text: &str) -> Result<Input, Error> {
        let template = self.template("inputs", &text.replace('\\', "/"), Slot::Ext)?;
        let is_pattern = template.pattern(&Values::default()).contains(['*', '?', '[', '{']);
        Ok(match template.constant() {
            Some(text) if is_pattern => Input::Shared(inside("inputs", Glob::new(text)?)?),
            Some(text) => Input::Shared(Glob::try_from(text.to_owned())?),
            None if is_pattern => {
                let widest = inside("inputs", Glob::new(&template.widest())?)?;
                Input::Pattern(template, widest)
            }
            None => Input::Path(template),
        })
    }
}

fn inside(key: &str, glob: Glob) -> Result<Glob, Error> {
    if path::is_outside(glob.as_str()) {
        return Err(Error::invalid(format!("in `{key}`, `{}` leaves the project", glob.as_str())));
    }
    Ok(glob)
}

impl Recipe {
    /// Whether a file is among its sources, unless the rule made it.
    pub fn takes(&self, file: &str) -> bool {
        let strays = |glob: &Glob, home: &String| {
            path::below(file, home).is_some() && path::below(glob.prefix(), home).is_none()
        };
        let mut matching = self.sources.iter().filter(|glob| glob.matches(file));
        matching.any(|glob| !self.homes.iter().any(|home| strays(glob, home)))
    }

    /// The patterns of its inputs.
    pub fn input_globs(&self) -> impl Iterator<Item = &Glob> {
        self.inputs.iter().filter_map(|input| match input {
            Input::Shared(glob) | Input::Pattern(_, glob) => Some(glob),
            Input::Path(_) => None,
        })
    }

    /// Whether a step of it reads all the files that some pattern matches.
    pub fn takes_many(&self) -> bool {
        self.gather || self.input_globs().next().is_some()
    }

    /// Whether its steps differ in more inputs than their sources.
    pub fn has_own_inputs(&self) -> bool {
        self.command[0].constant().is_none()
            || self.inputs.iter().any(|input| !matches!(input, Input::Shared(_)))
    }

    /// The words of its command that are the same for every step, and the values of `--flag=value`.
    pub fn fixed_words(&self) -> impl Iterator<Item = &str> {
        let words = self.command.iter().filter_map(Template::constant);
        words.flat_map(|word| word.split_once('=').map(|flag| flag.1).into_iter().chain([word]))
    }

    /// The file that a step runs, where that depends on the step.
    pub fn own_tool(&self, root: &Path, values: &Values) -> Option<String> {
        let first = &self.command[0];
        if first.constant().is_some() || self.function.is_some() {
            return None;
        }
        let mut words = String::new();
        first.arguments(values, &mut words);
        tool::locate(root, words.split('\0').next()?, &self.environment(values))
    }

    /// Whether a path is of no account to its outputs.
    pub fn is_scratch(&self, path: &str) -> bool {
        self.scratch.iter().any(|glob| glob.matches(path))
    }

    /// Whether a file is named like its outputs, and is in a folder of theirs.
    pub fn could_make(&self, file: &str) -> bool {
        let is_named =
            |template: &Template| Glob::new(&template.widest()).is_ok_and(|it| it.matches(file));
        self.homes.iter().any(|home| path::below(file, home).is_some())
            && self.outputs.iter().chain(&self.out_dir).any(is_named)
    }

    pub fn environment(&self, values: &Values) -> Environment {
        let mut environment = self.environment.clone();
        self.variables.iter().for_each(|(name, value)| environment.set(name, &value.text(values)));
        environment
    }

    /// Whether the rule itself asks for a variable.
    #[cfg_attr(not(feature = "remote"), expect(dead_code))]
    pub fn sets(&self, name: &str) -> bool {
        self.variables
            .iter()
            .map(|it| &it.0)
            .chain(&self.passed)
            .any(|it| it.eq_ignore_ascii_case(name))
    }

    /// A step's arguments.
    pub fn words(&self, values: &Values) -> Vec<String> {
        let mut text = String::new();
        self.arguments(values, &mut text);
        text.split_terminator('\0').map(str::to_owned).collect()
    }

    /// Appends a step's arguments to `out`, each ended by a NUL.
    pub fn arguments(&self, values: &Values, out: &mut String) {
        self.command.iter().for_each(|template| template.arguments(values, out));
    }
}
