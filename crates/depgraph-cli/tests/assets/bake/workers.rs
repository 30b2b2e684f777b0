//! Remote execution, on a server that does all that the API allows it to.

use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use bazel_remote_apis::google::{protobuf, rpc};
use prost::Message;
use tonic::{Code, Status};

use super::mock::{MADE, Mock, Reply, State};
use super::{COPY, text_rule};
use crate::project::{Project, assert_has};

const HERE: &str = "made here";

fn farm(replies: impl IntoIterator<Item = Reply>) -> Mock {
    Mock::start(State { replies: Some(replies.into_iter().collect()), ..State::default() }, None)
}

fn two_steps(more: &str) -> Project {
    Project::new(&text_rule(COPY, more), &[("src/a.txt", HERE), ("src/b.txt", HERE)])
}

/// Bakes one step after the other. Gives their outputs, and the warnings.
#[track_caller]
fn bake(project: &Project, mock: &Mock, flags: &str) -> ([String; 2], String) {
    let output = project.run(&format!("bake -j1 --remote-jobs 1 {} {flags}", mock.flag()));
    assert!(output.status.success(), "{output:?}");
    let made = ["baked/a.out", "baked/b.out"].map(|it| project.read(it));
    (made, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn workers_result_is_never_given_to_a_bake_that_runs_here() {
    let (mock, project) = (farm([]), two_steps(""));
    assert_eq!(bake(&project, &mock, "").0, [MADE; 2]);
    project.remove("baked");
    assert_eq!(bake(&project, &mock, "--remote-mode cache").0, [HERE; 2]);
}

#[test]
fn platform_keeps_every_value_of_a_name_in_order() {
    let mock = farm([]);
    let flags = ["ISA=x86-avx2", "Arch=a", "ISA=x86-64", "Arch=a"];
    bake(&two_steps(""), &mock, &flags.map(|it| format!("--remote-platform {it}")).join(" "));
    let platform = mock.state().actions[0].platform.clone().unwrap().properties;
    let pairs: Vec<_> = platform.iter().map(|it| format!("{}={}", it.name, it.value)).collect();
    assert_eq!(pairs, ["Arch=a", "ISA=x86-64", "ISA=x86-avx2"]);
}

#[test]
fn busy_farm_costs_only_the_step_that_it_turned_away() {
    let mock = farm(vec![Reply::Refuse(Status::unavailable("busy")); 5]);
    assert_eq!(bake(&two_steps(""), &mock, "").0, [HERE, MADE]);
    assert!(mock.count("UpdateActionResult") > 0);
}

#[test]
fn retry_waits_for_as_long_as_the_server_asks() {
    let delay = protobuf::Duration { seconds: 1, nanos: 0 }.encode_to_vec();
    let info = protobuf::Any {
        type_url: "type.googleapis.com/google.rpc.RetryInfo".into(),
        value: [&[0x0a, delay.len() as u8], &*delay].concat(),
    };
    let details = rpc::Status { details: vec![info], ..Default::default() }.encode_to_vec();
    let mock =
        farm([Reply::Refuse(Status::with_details(Code::ResourceExhausted, "", details.into()))]);
    let start = std::time::Instant::now();
    assert_eq!(bake(&two_steps(""), &mock, "").0, [MADE; 2]);
    assert!(start.elapsed().as_secs() >= 1);
}

#[test]
fn step_that_is_not_executing_is_waiting_and_shows_no_worker() {
    use api::execution_stage::Value::{CacheCheck, Queued, Unknown};
    for stage in [Unknown, CacheCheck, Queued] {
        let mock = farm([Reply::Stall(stage)]);
        let (made, warning) = bake(&two_steps(""), &mock, "--remote-timeout 0.3");
        assert_eq!((made, mock.count("Execute")), ([HERE; 2].map(String::from), 1));
        assert_has(&warning, "no worker took a step");
    }
}

#[test]
fn step_outlives_any_number_of_its_streams() {
    let mock = farm(vec![Reply::Cut; 12]);
    assert_eq!(bake(&two_steps(""), &mock, ""), ([MADE; 2].map(String::from), String::new()));
    assert_eq!(["Execute", "WaitExecution"].map(|it| mock.count(it)), [2, 12]);
}

#[test]
fn hung_worker_holds_a_step_little_longer_than_its_time_out() {
    let mock = farm([Reply::Stall(api::execution_stage::Value::Executing)]);
    let (made, warning) = bake(&two_steps("timeout = 2"), &mock, "--remote-timeout 0.3");
    assert_eq!(made, [HERE, MADE]);
    assert_has(&warning, "past its time-out");
}

#[test]
fn rule_whose_time_out_is_refused_stays_here() {
    let mock = farm([Reply::Refuse(Status::invalid_argument("the time-out is too long"))]);
    assert_eq!(bake(&two_steps("timeout = 9999"), &mock, "").0, [HERE; 2]);
    assert_eq!(mock.count("Execute"), 1);
}

#[test]
fn step_that_times_out_on_a_worker_runs_here_and_not_there_again() {
    for reply in [Reply::End(Code::DeadlineExceeded), Reply::Refuse(Status::deadline_exceeded(""))]
    {
        let mock = farm([reply]);
        assert_eq!(bake(&two_steps("timeout = 60"), &mock, "").0, [HERE, MADE]);
        assert_eq!(mock.count("Execute"), 2);
    }
}

#[test]
fn outputs_are_named_for_old_servers_and_for_new_ones() {
    let mock = farm([]);
    assert_eq!(bake(&two_steps(""), &mock, "").0, [MADE; 2]);
    assert_eq!(mock.state().command().output_paths, ["baked/b.out"]);
}

#[test]
fn fault_in_a_response_is_taken_as_that_of_a_call() {
    for code in [Code::FailedPrecondition, Code::Unavailable] {
        let mock = farm([Reply::End(code)]);
        assert_eq!(bake(&two_steps(""), &mock, ""), ([MADE; 2].map(String::from), String::new()));
    }
}

#[test]
fn windows_worker_keeps_its_own_path_unless_the_rule_gives_one() {
    let path = |more, flags| {
        let mock = farm([]);
        bake(&two_steps(more), &mock, flags);
        let variables = mock.state().command().environment_variables;
        variables.into_iter().find(|it| it.name == "PATH").map(|it| it.value)
    };
    let windows = "--remote-platform OSFamily=windows";
    assert!(path("", "").is_some() && path("", windows).is_none());
    assert_eq!(path("env.PATH = '/bin:/usr/bin'", windows).unwrap(), "/bin:/usr/bin");
}

#[test]
fn tool_is_executable_on_a_worker_although_its_file_here_has_no_such_bit() {
    let (mock, project) = (farm([]), two_steps(""));
    project.write("tool", "");
    project.configure(&text_rule(COPY, "").replace("['sh', '-c'", "['./tool', '-c'"));
    bake(&project, &mock, "");
    let state = mock.state();
    let root: api::Directory = state.message(&state.actions[0].input_root_digest);
    assert!(root.files[0].name == "tool" && root.files[0].is_executable);
}
