//! Talks to an external solver process in SMT-LIB.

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
    /// `None` before the first query, and after a query times out.
    process: Option<Process>,
}

/// A running solver. Its pipes are served by threads, so that a hung solver cannot block us past a deadline.
struct Process {
    child: Child,
    queries: Sender<String>,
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
        let ((queries, asked), (answered, lines)) = (mpsc::channel::<String>(), mpsc::channel());
        thread::spawn(move || asked.iter().try_for_each(|text| stdin.write_all(text.as_bytes())));
        thread::spawn(move || {
            BufReader::new(stdout).lines().map_while(Result::ok).try_for_each(|line| answered.send(line))
        });
        Ok(Self { child, queries, lines })
    }

    /// Sends `query`, and reads one complete S-expression in reply. Returns `None` on timeout.
    fn ask(&self, query: String, deadline: Instant) -> io::Result<Option<String>> {
        let (_, mut answer) = (self.queries.send(query), String::new());
        while answer.trim().is_empty() || answer.matches('(').count() > answer.matches(')').count() {
            match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                // `(reset)` turns `:print-success` back on in a solver that follows the standard.
                Ok(line) if line.trim() == "success" => {}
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
        let (script, positions) = script(terms, conditions);
        let unexpected = |answer: &str| io::Error::other(format!("it answered `{answer}`"));
        let answer = match process.ask(script, deadline)?.as_deref() {
            None | Some("unknown") => return Ok(Answer::Unknown),
            Some("unsat") => Answer::Impossible(conditions.to_vec()),
            Some("sat") if positions.is_empty() => Answer::Inputs(Vec::new()),
            Some("sat") => {
                let names: Vec<String> = positions.iter().map(|(_, term)| format!("t{}", term.0)).collect();
                let query = format!("(get-value ({}))\n", names.join(" "));
                let Some(answer) = process.ask(query, deadline)? else { return Ok(Answer::Unknown) };
                let values: Vec<u128> = answer.split([' ', '(', ')']).filter_map(literal).collect();
                if values.len() != positions.len() {
                    return Err(unexpected(&answer));
                }
                Answer::Inputs(positions.iter().map(|(position, _)| *position).zip(values).collect())
            }
            Some(other) => return Err(unexpected(other)),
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

/// Returns the SMT-LIB query, and the inputs that it declares. Conditions are encoded as 1-bit vectors.
fn script(terms: &Terms, conditions: &[Term]) -> (String, Vec<(u32, Term)>) {
    let mut text =
        "(reset)(set-option :print-success false)(set-option :produce-models true)(set-logic QF_BV)\n"
            .to_owned();
    let mut positions = Vec::new();
    for term in terms.subterms(conditions) {
        let (name, width) = (format!("t{}", term.0), terms.width(term));
        let is = |value: String| format!("(= {name} {value})");
        let fact = match terms.node(term) {
            Node::Constant(value) => is(format!("(_ bv{value} {width})")),
            Node::Input { position, max } => {
                positions.push((position, term));
                format!("(bvule {name} (_ bv{max} {width}))")
            }
            Node::Binary(operator, a, b) => is(binary(operator, a.0, b.0, terms.width(a))),
            Node::Extract(a, from) => is(format!("((_ extract {} {from}) t{})", from + width - 1, a.0)),
            Node::Concat(high, low) => is(format!("(concat t{} t{})", high.0, low.0)),
            Node::SignExtend(a) => is(format!("((_ sign_extend {}) t{})", width - terms.width(a), a.0)),
            Node::Select(condition, a, b) => is(format!("(ite (= t{} #b1) t{} t{})", condition.0, a.0, b.0)),
        };
        let _ = writeln!(text, "(declare-const {name} (_ BitVec {width}))(assert {fact})");
    }
    text.extend(conditions.iter().map(|condition| format!("(assert (= t{} #b1))\n", condition.0)));
    (text + "(check-sat)\n", positions)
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
        // The remaining operators have the same names as in SMT-LIB.
        _ => call(&format!("bv{operator:?}").to_lowercase()),
    }
}
