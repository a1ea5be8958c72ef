//! Following a log from its first line to its last, to learn which faults are in force at its end.

use std::collections::{BTreeMap, BTreeSet};

use super::line::{Level, Line, program_named};
use super::matcher::{self, Match};
use crate::kubeedge::names::KEADM_FAILURES;
use crate::kubeedge::signatures::Meaning;
use crate::kubeedge::{Fault, Milestone, Program};
use crate::model::{Span, Text, Time};
use crate::snapshot::{Log, LoggedFault, Values};

/// One failure is often logged several times, by each function that passes it on.
const SAME_MOMENT: Span = Span::seconds(2);

/// A program that dies this soon after a fault has died of it.
const TIME_TO_DIE: Span = Span::seconds(10);

/// A fault that repeats is over if the log goes on for this long without it. The kubelet's pauses
/// between the tries of a pod grow to five minutes.
const SILENCE: Span = Span::minutes(6);

/// A kubelet that runs asks its runtime every five seconds, and logs each failure.
const SILENCE_OF_RUNTIME: Span = Span::MINUTE;

/// Two devices with one name take turns at least this often.
const LONGEST_TURN: Span = Span::seconds(90);

const MOST_FAULTS: usize = 20_000;

/// What tells one fault from another. The node comes first, so that a node's faults are together.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    node: Option<Text>,
    fault: Fault,
    /// A pod, a device, a setting, or a permission.
    detail: [Option<Text>; 2],
}

#[derive(Clone)]
struct Active {
    logged: LoggedFault,
    /// The program, if the log had told it by then.
    program: Option<Program>,
    /// The run in which it was last seen.
    run: usize,
    /// What that run had got through. If the next gets as far, that does not show a death to be
    /// over.
    reached: BTreeSet<Milestone>,
}

#[derive(Clone)]
pub struct FaultTracker {
    log: Log,
    active: BTreeMap<Subject, Active>,
    /// Counts the program's starts.
    run: usize,
    reached: BTreeSet<Milestone>,
    was_connected: bool,
    /// A fatal line or a panic whose next lines may yet explain it.
    dying: Option<Values>,
    /// The fault that was seen last in this run, which a death may follow from.
    last_fault: Option<Subject>,
    host: Option<Text>,
}

impl FaultTracker {
    /// `program` is what the log's name or place tells.
    pub fn new(name: &str, program: Option<Program>) -> Self {
        Self {
            log: Log {
                name: crate::snapshot::file_name(name).into(),
                program,
                release: None,
                node: None,
                first: None,
                last: None,
                unknown_errors: 0,
                faults: Vec::new(),
            },
            active: BTreeMap::new(),
            run: 0,
            reached: BTreeSet::new(),
            was_connected: false,
            dying: None,
            last_fault: None,
            host: None,
        }
    }

    /// Returns whether the line meant something.
    pub fn read(&mut self, line: &Line) -> bool {
        // In a journal, the lines of other programs stand between those of KubeEdge.
        if line.program == Some(Program::Other) || self.log.program == Some(Program::Other) {
            return false;
        }
        if line.level.is_some() {
            self.finish_dying();
        }

        // People paste only keadm's last line, whose error is the runtime's and names no program.
        let is_last_of_keadm = KEADM_FAILURES
            .iter()
            .any(|start| line.message.starts_with(start));
        self.log.program = line
            .program
            .or(self.log.program)
            .or(is_last_of_keadm.then_some(Program::Keadm));
        self.log.first = self.log.first.or(line.time);
        self.log.last = line.time.or(self.log.last);
        if let Some(host) = &line.host
            && self.host.is_none()
        {
            self.host = Some(host.as_str().into());
        }

        let found = matcher::find(&line.message, line.level);
        // An error that only names the source file of a KubeEdge program is not understood by that.
        let is_known = found.as_ref().is_some_and(|found| {
            found.signature.meaning != Meaning::Identity || line.level != Some(Level::Error)
        });
        let is_explained = found.is_some_and(|found| self.take(found, line));

        if line.level == Some(Level::Fatal) && !is_explained {
            let (path, number) = line.source.clone().unzip();
            self.dying = Some(Values {
                path,
                line: number,
                ..Values::default()
            });
        } else if self.log.program == Some(Program::Keadm)
            && !is_known
            && line.message.starts_with("Error: ")
        {
            self.dying.get_or_insert_default();
        } else if line.level == Some(Level::Error) && !is_known {
            self.log.unknown_errors = self.log.unknown_errors.saturating_add(1);
        } else if let Some(dying) = &mut self.dying
            && dying.path.is_none()
        {
            (dying.path, dying.line) = line.stack_frame().unzip();
        }
        is_known
    }

    /// A controller's log has told what it is.
    pub fn is_of_another_program(&mut self) {
        self.log.program.get_or_insert(Program::Other);
    }

    /// `None` if nothing shows that the log is KubeEdge's.
    pub fn finish(mut self, own_node: Option<Text>) -> Option<Log> {
        self.finish_dying();
        let mut log = self.log;
        let is_identified = log.program.is_some() || log.release.is_some();

        let mut faults = Vec::new();
        for Active {
            mut logged,
            program,
            ..
        } in self.active.into_values()
        {
            logged.program = program.or(log.program).unwrap_or(Program::Edgecore);
            let silence = log.last.zip(logged.last).map(|(end, last)| end - last);
            let has_gone_silent = silence
                .zip(longest_silence(&logged))
                .is_some_and(|(silence, longest)| silence > longest);

            // Among many files, any program's log can have a death. What is piped in is meant.
            if logged.fault == Fault::Died && !is_identified && log.name != "stdin" {
                log.unknown_errors = log.unknown_errors.saturating_add(1);
            } else if !has_gone_silent {
                faults.push(logged);
            }
        }

        // A line that gives no cause adds nothing to one that does.
        let has_cause = faults
            .iter()
            .any(|logged| logged.fault.is_of_the_link() && logged.fault != Fault::NoConnection);
        faults.retain(|logged| !has_cause || logged.fault != Fault::NoConnection);

        // keadm fails because the program that it has started does.
        let is_of_keadm =
            |logged: &LoggedFault| logged.fault == Fault::Died && logged.program == Program::Keadm;
        if !faults.iter().all(is_of_keadm) {
            faults.retain(|logged| !is_of_keadm(logged));
        }

        if log.program == Some(Program::Other)
            || (!is_identified && faults.is_empty() && log.unknown_errors == 0)
        {
            return None;
        }
        if log.program != Some(Program::Cloudcore) {
            log.node = own_node.or(log.node).or(self.host);
        }
        Some(Log { faults, ..log })
    }

    /// Returns whether the line gives a fault.
    fn take(&mut self, found: Match, line: &Line) -> bool {
        let Match {
            signature,
            mut values,
            release,
        } = found;
        let is_of_a_file =
            matches!(signature.meaning, Meaning::Fault(fault) if fault.is_of_the_file());
        let of_file = values
            .path
            .as_deref()
            .filter(|_| is_of_a_file)
            .and_then(program_named)
            .filter(|program| *program != Program::Other);
        self.log.program = line
            .program
            .or(signature.program)
            .or(self.log.program)
            .or(of_file);

        // cloudcore's lines name the node that they are about. The others name their own.
        if self.log.program != Some(Program::Cloudcore)
            && let Some(node) = values.node.take()
        {
            self.log.node = Some(node);
        }
        if release.is_some() {
            self.log.release = release;
        }

        match signature.meaning {
            Meaning::Fault(Fault::Died) => {
                self.dying.get_or_insert_default();
                true
            }
            Meaning::Fault(fault) => {
                let is_fatal = line.level == Some(Level::Fatal) || self.dying.take().is_some();
                self.add(fault, values, is_fatal);
                true
            }
            Meaning::Reached(Milestone::DeviceReported) => {
                self.active.remove(&Subject {
                    node: None,
                    fault: Fault::NoMapper,
                    detail: [values.device, None],
                });
                false
            }
            Meaning::Reached(milestone) => {
                self.reach(milestone, values.node);
                false
            }
            Meaning::Identity | Meaning::Harmless => false,
        }
    }

    fn add(&mut self, fault: Fault, values: Values, is_fatal: bool) {
        let time = self.log.last;
        let subject = Subject {
            node: values.node.clone(),
            fault,
            detail: match fault {
                Fault::Forbidden | Fault::CrdMissing => {
                    [values.resource.clone(), values.verb.clone()]
                }
                Fault::InvalidValue => [values.key.clone(), None],
                Fault::NoMapper => [values.device.clone(), None],
                _ => [values.pod.clone(), None],
            },
        };
        if self.only_follows(fault) {
            return;
        }
        self.end_what_it_has_got_past(&subject);
        if self.active.len() >= MOST_FAULTS {
            self.drop_oldest();
        }

        let logged = LoggedFault {
            fault,
            program: Program::Other,
            first: time,
            last: time,
            count: 1,
            is_fatal,
            was_connected: self.was_connected,
            values,
        };
        let mut active = Active {
            logged,
            program: self.log.program,
            run: self.run,
            reached: self.reached.clone(),
        };
        if let Some(earlier) = self.active.remove(&subject) {
            active.continue_from(earlier);
        }

        self.active.insert(subject.clone(), active);
        self.last_fault = Some(subject);
    }

    /// Only the faults of single pods and nodes can be so many, and what lasts is logged again.
    fn drop_oldest(&mut self) {
        let mut by_age: Vec<_> = self
            .active
            .iter()
            .map(|(subject, active)| (active.logged.is_fatal, active.logged.last, subject.clone()))
            .collect();
        by_age.sort();
        for (.., subject) in &by_age[..by_age.len() / 2] {
            self.active.remove(subject);
        }
    }

    /// Whether an earlier fault explains this one: the first cause wins.
    fn only_follows(&self, fault: Fault) -> bool {
        let mut earlier = self.active.values().map(|active| active.logged.fault);
        match fault {
            // keadm deletes the token when a join has timed out, and edgecore when it has joined.
            Fault::TokenEmpty => earlier.any(|other| {
                other != fault && (other.is_of_the_link() || other == Fault::NameNotInCertificate)
            }),

            _ => false,
        }
    }

    /// A node that is refused has reached cloudcore, and each try gets only as far as its first
    /// fault.
    fn end_what_it_has_got_past(&mut self, new: &Subject) {
        if !new.fault.is_of_the_link()
            || new.fault == Fault::NoConnection
            || self.log.program == Some(Program::Cloudcore)
        {
            return;
        }

        let run = self.run;
        let is_refusal = !new.fault.is_unreachable();
        self.active.retain(|old, active| {
            let was_unreachable = old.fault.is_unreachable();
            let has_got_past = is_refusal && (was_unreachable || active.run < run);
            old == new || !old.fault.is_of_the_link() || !(has_got_past || was_unreachable)
        });
    }

    fn reach(&mut self, milestone: Milestone, node: Option<Text>) {
        if milestone == Milestone::Started {
            self.finish_dying();
            self.run += 1;
            self.reached.clear();
            self.last_fault = None;
        }
        self.reached.insert(milestone);
        self.was_connected |= milestone == Milestone::Connected;

        for node in BTreeSet::from([None, node]) {
            let first = Subject {
                node: node.clone(),
                fault: Fault::FIRST,
                detail: [None, None],
            };
            let of_node = self
                .active
                .range(first..)
                .take_while(|(subject, _)| subject.node == node);
            let ended: Vec<_> = of_node
                .filter(|(_, active)| active.is_ended_by(milestone))
                .map(|(subject, _)| subject.clone())
                .collect();

            for subject in ended {
                self.active.remove(&subject);
            }
        }
    }

    /// Notes the death that the last lines told of, unless a fault just before it is its cause.
    fn finish_dying(&mut self) {
        let Some(place) = self.dying.take() else {
            return;
        };

        let now = self.log.last;
        let last_fault = self
            .last_fault
            .as_ref()
            .and_then(|subject| self.active.get_mut(subject));
        match last_fault.map(|active| &mut active.logged) {
            Some(cause)
                if can_kill(cause)
                    && now
                        .zip(cause.last)
                        .is_none_or(|(now, then)| now - then <= TIME_TO_DIE) =>
            {
                cause.is_fatal = true
            }
            _ => self.add(Fault::Died, place, true),
        }
    }
}

/// How long a log can go on without this fault while it lasts. `None` if that has no limit.
fn longest_silence(logged: &LoggedFault) -> Option<Span> {
    let is_tried_again = match logged.program {
        // A node with a bad token dies of it, and is started again.
        Program::Cloudcore => logged.fault.is_of_the_token(),
        _ => logged.fault.is_unreachable() && logged.was_connected,
    };

    if matches!(logged.fault, Fault::NoCni | Fault::RuntimeSocket)
        && !logged.is_fatal
        && logged.program != Program::Keadm
    {
        Some(SILENCE_OF_RUNTIME)
    } else {
        (logged.fault.repeats() || is_tried_again).then_some(SILENCE)
    }
}

/// The others are logged all the time by programs that go on running.
fn can_kill(logged: &LoggedFault) -> bool {
    logged.is_fatal
        || matches!(
            logged.fault,
            Fault::NotYaml
                | Fault::WrongType
                | Fault::FileUnreadable
                | Fault::RuntimeSocket
                | Fault::CriDisabled
                | Fault::CgroupDriver
                | Fault::CgroupMissing
                | Fault::SwapOn
        )
}

impl Active {
    fn continue_from(&mut self, earlier: Self) {
        let logged = &mut self.logged;
        let gap = logged
            .last
            .zip(earlier.logged.last)
            .map(|(now, then): (Time, Time)| now - then);
        if logged.fault == Fault::SessionTaken && gap.is_some_and(|gap| gap > LONGEST_TURN) {
            return;
        }

        let is_same_moment = self.run == earlier.run && gap.is_none_or(|gap| gap <= SAME_MOMENT);
        logged.first = earlier.logged.first.or(logged.first);
        logged.count = earlier
            .logged
            .count
            .saturating_add(u32::from(!is_same_moment));
        logged.is_fatal |= earlier.logged.is_fatal;

        // The first line of a moment has the most to say.
        if is_same_moment && logged.fault != Fault::Forbidden {
            logged.values = earlier.logged.values;
            logged.last = earlier.logged.last;
        }
    }

    fn is_ended_by(&self, milestone: Milestone) -> bool {
        let got_this_far_before = self.logged.is_fatal && self.reached.contains(&milestone);
        self.logged.fault.is_ended_by(milestone) && !got_this_far_before
    }
}
