//! Writes, for each function of the header, a call that is right and calls that are wrong in one
//! argument each. An argument is the variable of `main.c` that has its type and name.

/// A function's name or its end, or a type; a parameter; and the argument, where it is not the
/// usual one.
const SPECIAL: &str = "
    dg_graph_attach scene loose_scene
    dg_scene_set_job_system scene loose_scene
    dg_scene_set_pool scene loose_scene
    dg_scene_subject scene parts_scene
    dg_context_scene scene &parts_scene
    _remove_atom atom idle_atom
    _feedback node member
    _feedback on last_member
    _close_loop node node_on
    _close_loop on a_node
    _join node node_on
    _set_subject node follower
    _set_instruction_set set DG_INSTRUCTION_SET_SCALAR
    _set_origin root scene_node_root
    dg_model_open path string_model
    dg_model_open model empty_model
    dg_model_from_bytes model empty_model
    dg_database_build database empty_database
    dg_database_open database empty_database
    dg_database_map database empty_database
    dg_database_from_bytes database empty_database
    dg_database_borrow database empty_database
    dg_model_from_bytes bytes string_json.data
    dg_model_from_bytes length string_json.length
    dg_database_from_bytes bytes database_bytes
    dg_database_from_bytes length database_length
    dg_database_borrow bytes database_bytes
    dg_database_borrow length database_length
    dg_graph_save_capture path string_capture
    uint64_t ticket a_task.ticket
    dg_loader_mount_if_changed path string_file
    dg_node caller node_on
    dg_node other node_on
    dg_scene_node parent scene_node_root
    dg_scene_node subject target
    dg_status status DG_OK
    dg_string path string_file
    dg_string variant string_none
    dg_string folder string_none
";

/// The ends of functions, and their parameters for which null is a value.
const NULLABLE: &str = "dg_graph_create:desc dg_context_scene:scene _spawn:local _set_local:local \
    _set_job_system:job_system _set_layers:layers _set_user_state:user_state _set_origin:origin \
    _set_bounds:bounds _set_shuffle:seed _set_profiler:profiler";

/// Part of a call, and what that gives instead of the usual.
const EXCEPTIONS: &[(&str, &str)] = &[
    ("_destroy(NULL", "DG_OK"),
    ("dg_scene_fail(scene", "DG_ERROR_FAILED"),
    ("dg_set_allocator(", "DG_ERROR_BUSY"),
    // A note is for the audit alone, which ignores what it does not know.
    ("dg_context_note(context", "DG_OK"),
    ("dg_context_note_field(context", "DG_OK"),
    ("dg_context_fail(context, a_string", "DG_ERROR_FRAME"),
];

/// The ends of the functions that a node may call on its running graph or scene.
const WORK_IN_A_NODE: &str = "_destroy dg_graph_name dg_graph_is_in_frame";

/// Parameters and fields that hold an enum or flags.
const ENUMS: &str =
    "adjacency depth flags format keep kind kinds layout mode part set store visibility";

/// The fields that are tried, of a parameter's type.
const FIELDS: &[(&str, &[(&str, &str)])] = &[
    ("dg_node_desc", &[("dg_node", "group"), ("uint32_t", "flags")]),
    ("dg_access", &[("dg_atom", "atom"), ("uint32_t", "mode"), ("uint32_t", "part")]),
    ("dg_edit", &[("dg_node", "node"), ("dg_node", "other"), ("uint32_t", "kind")]),
    ("dg_previous_desc", &[("dg_atom", "atom")]),
    (
        "dg_constraint_desc",
        &[
            ("dg_attached", "attached"),
            ("dg_scene_node", "node"),
            ("dg_scene_node", "subject"),
            ("uint32_t", "kind"),
        ],
    ),
    ("dg_grid_desc", &[("uint32_t", "layout")]),
    ("dg_view", &[("uint32_t", "flags")]),
    ("dg_edge_desc", &[("uint32_t", "kind")]),
];

const IDS: [&str; 4] = ["dg_node", "dg_atom", "dg_attached", "dg_scene_node"];
const CALLBACKS: [&str; 3] = ["dg_piece", "dg_scene_edit", "dg_write"];

struct Parameter<'a> {
    /// With no `const` and no `*`.
    kind: &'a str,
    name: &'a str,
    stars: usize,
    is_const: bool,
}

impl<'a> Parameter<'a> {
    fn parse(text: &'a str) -> Self {
        let mut words = text.split([' ', '*']).filter(|word| !matches!(*word, "" | "const"));
        let (kind, name) = (words.next().unwrap(), words.next().unwrap());
        Self { kind, name, stars: text.matches('*').count(), is_const: text.contains("const ") }
    }

    /// Of the header's opaque types.
    fn is_object(&self, header: &str) -> bool {
        header.contains(&format!("typedef struct {0} {0};", self.kind))
    }

    fn right(&self, function: &str, header: &str) -> String {
        let Self { kind, name, stars, is_const } = *self;
        let special =
            SPECIAL.lines().find_map(
                |line| match line.split_whitespace().collect::<Vec<_>>()[..] {
                    [owner, own, argument]
                        if own == name
                            && (function.ends_with(owner) || owner == kind && stars == 0) =>
                    {
                        Some(argument)
                    }
                    _ => None,
                },
            );
        let bare = kind.trim_start_matches("dg_");
        match (special, stars) {
            (Some(special), _) => special.to_owned(),
            (_, 2) if self.is_object(header) => format!("&new_{bare}"),
            (_, 1) if self.is_object(header) => bare.to_owned(),
            (_, 2) if is_const && kind != "void" => format!("&{bare}_pointer"),
            (_, 1..) if header.contains(&format!("{kind} {{\n    size_t size;")) => {
                format!("&a_{bare}")
            }
            (_, 1) if is_const && kind.starts_with("dg_") => format!("&a_{bare}"),
            (_, 1) if is_const && kind != "void" => format!("some_{kind}"),
            (_, 1..) => "scratch".to_owned(),
            _ if IDS.contains(&kind) && matches!(name, "node" | "atom" | "attached") => {
                format!("a_{bare}")
            }
            _ if kind == "dg_string" => "a_string".to_owned(),
            _ if kind.starts_with("dg_") => format!("{bare}_{name}"),
            _ if name.ends_with("stride") || is_enum(name) => "0".to_owned(),
            _ if matches!(name, "index" | "clip" | "package" | "overlap") => "0".to_owned(),
            _ => "1".to_owned(),
        }
    }

    /// Each as what to do first, the argument, and the status to expect.
    fn wrong(&self, right: &str, header: &str) -> Vec<[String; 3]> {
        let Self { kind, name, stars, is_const } = *self;
        let mut all = Vec::new();
        let mut add = |first: String, argument: &str, status: &str| {
            all.push([first, argument.into(), status.into()])
        };
        if stars > 0 || CALLBACKS.contains(&kind) {
            let is_needed =
                self.is_object(header) || CALLBACKS.contains(&kind) || is_const && stars == 1;
            add(String::new(), "NULL", if is_needed { "DG_ERROR_INVALID" } else { "ANY" });
        }
        if kind == "dg_string" && stars == 0 {
            add(String::new(), "(dg_string){NULL, 1}", "DG_ERROR_INVALID");
        }
        let variable = right.trim_start_matches('&');
        if stars == 1 && header.contains(&format!("{kind} {{\n    size_t size;")) {
            add(format!("{variable}.size = 1;"), right, "DG_ERROR_INVALID");
        }
        let fields = FIELDS.iter().filter(|it| it.0 == kind).flat_map(|it| it.1);
        for (kind, field) in fields {
            for (value, status) in bad_values(kind, field) {
                add(format!("{variable}.{field} = {value};"), right, status);
            }
        }
        for (value, status) in bad_values(kind, name) {
            match stars {
                0 => add(String::new(), &value, status),
                _ if is_const && IDS.contains(&kind) => {
                    add(String::new(), &format!("&{value}"), status)
                }
                _ => {}
            }
        }
        all
    }
}

fn is_enum(name: &str) -> bool {
    ENUMS.split(' ').any(|known| known == name)
}

fn bad_values(kind: &str, name: &str) -> Vec<(String, &'static str)> {
    let bare = kind.trim_start_matches("dg_");
    if IDS.contains(&kind) {
        let ids = [
            ("stale", "DG_ERROR_STALE"),
            ("foreign", "DG_ERROR_FOREIGN"),
            ("junk", "REFUSED"),
            ("failed", "REFUSED"),
            ("null", "ANY"),
        ];
        ids.map(|(how, status)| (format!("{how}_{bare}"), status)).into()
    } else {
        Vec::from_iter(is_enum(name).then(|| ("0x7fff0000".into(), "DG_ERROR_INVALID")))
    }
}

/// Lines of `CALL(number, status, is_inside, what to do first, call)`.
pub fn calls(header: &str) -> String {
    let code = header.lines().filter(|line| !line.trim_start().starts_with(['/', '#']));
    let code = code.collect::<Vec<_>>().join(" ");
    let mut calls = Vec::new();
    for (start, parameters) in
        code.split(';').filter_map(|it| it.strip_suffix(')')?.split_once('('))
    {
        let function = start.rsplit([' ', '*']).next().unwrap();
        if !function.starts_with("dg_") || parameters == "void" {
            continue;
        }
        let parameters: Vec<_> = parameters.split(',').map(Parameter::parse).collect();
        let right: Vec<_> = parameters.iter().map(|it| it.right(function, header)).collect();
        let has_status = start.contains("dg_status ");
        let mut add = |status: &str, is_inside: bool, first: &str, arguments: &[String]| {
            let (call, number) = (format!("{function}({})", arguments.join(", ")), calls.len());
            let exception = EXCEPTIONS.iter().find(|it| call.contains(it.0) && first.is_empty());
            let status = exception.map_or(status, |it| it.1);
            let needs_frame = !is_inside
                && matches!(
                    function,
                    "dg_graph_pull" | "dg_graph_pull_atom" | "dg_graph_pull_rest" | "dg_graph_end"
                );
            let first = if needs_frame { "OK(dg_graph_begin(graph));" } else { first };
            let (call, status) = if has_status {
                (call, status)
            } else {
                (format!("((void){call}, DG_OK)"), "DG_OK")
            };
            let call = match &*arguments[0] {
                object if function.ends_with("_destroy") && object != "NULL" => {
                    format!("DESTROY({object}, {call})")
                }
                _ => call,
            };
            calls.push(format!(
                "CALL({number}, {status}, {}, {first}, {call})\n",
                u8::from(is_inside)
            ));
        };
        let is_inside = right[0] == "context" || right[0] == "parts_scene";
        add("DG_OK", is_inside, "", &right);
        if !function.contains("_error")
            && right.iter().any(|argument| argument == "graph" || argument == "scene")
        {
            let works = WORK_IN_A_NODE.split(' ').any(|it| function.ends_with(it));
            add(if works { "DG_OK" } else { "DG_ERROR_BUSY" }, true, "", &right);
        } else if !is_inside {
            add("DG_OK", true, "", &right);
        }
        for (at, parameter) in parameters.iter().enumerate() {
            for [first, argument, status] in parameter.wrong(&right[at], header) {
                let key = format!("{function}:{}", parameter.name);
                let is_value =
                    argument == "NULL" && NULLABLE.split(' ').any(|it| key.ends_with(it));
                let status = if is_value { "DG_OK".into() } else { status };
                add(
                    &status,
                    is_inside,
                    &first,
                    &[&right[..at], &[argument], &right[at + 1..]].concat(),
                );
            }
        }
    }
    assert!(calls.len() > 1000);
    calls.concat()
}
