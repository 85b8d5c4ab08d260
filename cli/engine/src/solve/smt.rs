//! An external solver, which reads SMT-LIB and answers as it reads.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Instant;

use super::Answer;
use crate::terms::{Node, Operator, Term, Terms};

pub(super) struct External {
    command: Vec<String>,
    /// `None` before the first question, and after one that took too long.
    process: Option<Process>,
}

/// Threads do its reading and writing, so that a solver that is stuck cannot hold us past a deadline.
struct Process {
    child: Child,
    questions: Sender<String>,
    lines: Receiver<String>,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Process {
    fn start(command: &[String]) -> io::Result<Self> {
        let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut child =
            Command::new(program).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((questions, asked), (answered, lines)) = (mpsc::channel::<String>(), mpsc::channel());
        thread::spawn(move || asked.iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
        thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| answered.send(line))
        });
        Ok(Self { child, questions, lines })
    }

    /// One whole expression. `None` if the time runs out.
    fn ask(&self, question: String, deadline: Instant) -> io::Result<Option<String>> {
        let (_, mut answer) = (self.questions.send(question), String::new());
        while answer.trim().is_empty() || answer.matches('(').count() > answer.matches(')').count() {
            match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(line) => answer += &(line + " "),
                Err(RecvTimeoutError::Timeout) => return Ok(None),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(io::Error::other("it ended without an answer"));
                }
            }
        }
        Ok(Some(answer.trim().to_owned()))
    }
}

impl External {
    pub(super) fn new(command: Vec<String>) -> Self {
        Self { command, process: None }
    }

    pub(super) fn solve(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        deadline: Instant,
    ) -> io::Result<Answer> {
        let process = self.process.take().map_or_else(|| Process::start(&self.command), Ok)?;
        let (script, places) = script(terms, conditions);
        let odd = |answer: &str| io::Error::other(format!("it answered `{answer}`"));
        let answer = match process.ask(script, deadline)?.as_deref() {
            None | Some("unknown") => return Ok(Answer::Unknown),
            Some("unsat") => Answer::Impossible(conditions.to_vec()),
            Some("sat") if places.is_empty() => Answer::Inputs(Vec::new()),
            Some("sat") => {
                let names: Vec<String> = places.iter().map(|(_, term)| format!("t{}", term.0)).collect();
                let question = format!("(get-value ({}))\n", names.join(" "));
                let Some(answer) = process.ask(question, deadline)? else { return Ok(Answer::Unknown) };
                let values: Vec<u128> = answer.split([' ', '(', ')']).filter_map(literal).collect();
                if values.len() != places.len() {
                    return Err(odd(&answer));
                }
                Answer::Inputs(places.iter().map(|(place, _)| *place).zip(values).collect())
            }
            Some(other) => return Err(odd(other)),
        };
        self.process = Some(process);
        Ok(answer)
    }
}

fn literal(word: &str) -> Option<u128> {
    let (radix, digits) = [(16, "#x"), (2, "#b"), (10, "bv")]
        .into_iter()
        .find_map(|(radix, prefix)| Some((radix, word.strip_prefix(prefix)?)))?;
    u128::from_str_radix(digits, radix).ok()
}

/// The question, and the inputs in it. A condition is a vector of one bit.
fn script(terms: &Terms, conditions: &[Term]) -> (String, Vec<(u32, Term)>) {
    let mut text = "(reset)(set-option :produce-models true)(set-logic QF_BV)\n".to_owned();
    let mut places = Vec::new();
    for term in terms.closure(conditions) {
        let (name, width) = (format!("t{}", term.0), terms.width(term));
        let is = |value: String| format!("(= {name} {value})");
        let fact = match terms.node(term) {
            Node::Constant(value) => is(format!("(_ bv{value} {width})")),
            Node::Input { place, max } => {
                places.push((place, term));
                format!("(bvule {name} (_ bv{max} {width}))")
            }
            Node::Binary(operator, a, b) => is(binary(operator, a.0, b.0, terms.width(a))),
            Node::Extract(a, from) => is(format!("((_ extract {} {from}) t{})", from + width - 1, a.0)),
            Node::Concat(high, low) => is(format!("(concat t{} t{})", high.0, low.0)),
            Node::SignExtend(a) => is(format!("((_ sign_extend {}) t{})", width - terms.width(a), a.0)),
            Node::Choose(condition, a, b) => is(format!("(ite (= t{} #b1) t{} t{})", condition.0, a.0, b.0)),
        };
        let _ = writeln!(text, "(declare-const {name} (_ BitVec {width}))(assert {fact})");
    }
    text.extend(conditions.iter().map(|condition| format!("(assert (= t{} #b1))\n", condition.0)));
    (text + "(check-sat)\n", places)
}

fn binary(operator: Operator, a: u32, b: u32, width: u8) -> String {
    let call = |name: &str| format!("({name} t{a} t{b})");
    let bit = |condition: String| format!("(ite {condition} #b1 #b0)");
    let overflows = |extend: &str| {
        let wide = |term: &str| format!("((_ {extend} {width}) {term})");
        bit(format!(
            "(distinct (bvmul {} {}) {})",
            wide(&format!("t{a}")),
            wide(&format!("t{b}")),
            wide(&call("bvmul"))
        ))
    };
    match operator {
        Operator::Eq => bit(call("=")),
        Operator::ULess => bit(call("bvult")),
        Operator::SLess => bit(call("bvslt")),
        Operator::UMulOverflows => overflows("zero_extend"),
        Operator::SMulOverflows => overflows("sign_extend"),
        // The others are named after SMT-LIB's.
        _ => call(&format!("bv{operator:?}").to_lowercase()),
    }
}
