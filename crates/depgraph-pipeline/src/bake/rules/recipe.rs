//! A rule, checked, for one variant.

use std::path::Path;
use std::time::Duration;

use depgraph_assets::Variant;

use super::template::{SLOTS, Slot, Template, Values};
use super::{Function, Rule, tool};
use crate::config::{Config, FILE, Glob};
use crate::{Error, Project, path};

pub struct Recipe {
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
    /// For a function, its name and version.
    command: Vec<Template>,
    pub function: Option<Function>,
    /// The file of the command's first word, if that was found and is the same for every step.
    pub tool: Option<String>,
    pub scripts: Vec<String>,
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

pub fn compile(project: &Project) -> Result<Vec<Recipe>, Error> {
    let config = &project.config;
    let written = config.rules.iter().map(|rule| (rule.get_ref(), config.line(rule)));
    let mut recipes: Vec<Recipe> = Vec::new();
    for (index, (rule, line)) in
        written.chain(project.rules.iter().zip([0].repeat(project.rules.len()))).enumerate()
    {
        let place = if line == 0 { String::new() } else { format!("{FILE}:{line}: ") };
        let within = |error: Error| error.within(format!("{place}rule `{}`", rule.name));
        if recipes.iter().any(|recipe| recipe.name == rule.name) {
            return Err(within(Error::invalid("another rule has this name")));
        }
        check_keys(rule).map_err(within)?;
        for variant in variants(rule, config).map_err(within)? {
            let compiler = Compiler { rule, line, config, variant };
            recipes.push(compiler.recipe(index, project.folder()).map_err(within)?);
        }
    }
    Ok(recipes)
}

fn check_keys(rule: &Rule) -> Result<(), Error> {
    Err(Error::invalid(if rule.name.trim().is_empty() {
        "its `name` is empty"
    } else if rule.sources.is_empty() {
        "it has no `sources`"
    } else if rule.outputs.is_empty() && rule.out_dir.is_none() {
        "it has neither `outputs` nor an `out_dir`"
    } else if rule.function.is_none() && rule.command.first().is_none_or(String::is_empty) {
        "its `command` is empty"
    } else {
        return Ok(());
    }))
}

fn variants(rule: &Rule, config: &Config) -> Result<Vec<Variant>, Error> {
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
    rule: &'a Rule,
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
        let command: Vec<_> = match &rule.function {
            Some((version, _)) => vec![&rule.name, version],
            None => rule.command.iter().collect(),
        };
        let command = command.into_iter().map(|text| self.template("command", text, Slot::Report));
        let command: Vec<_> = command.collect::<Result<_, _>>()?;
        let words = || command.iter().map(Template::constant).filter(|_| rule.function.is_none());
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
            function: rule.function.as_ref().map(|function| function.1.clone()),
            tool: words().next().flatten().and_then(|word| tool::locate(root, word)),
            scripts: tool::scripts(root, &words().collect::<Vec<_>>()),
            homes: homes.map(path::typed).filter(|home| !home.is_empty()).collect(),
            variant: self.variant,
            outputs,
            out_dir,
            command,
        })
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
        tool::locate(root, words.split('\0').next()?)
    }

    /// Appends a step's arguments to `out`, each ended by a NUL.
    pub fn arguments(&self, values: &Values, out: &mut String) {
        self.command.iter().for_each(|template| template.arguments(values, out));
    }
}
