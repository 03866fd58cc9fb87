//! Reads what `perf stat` printed, a line at a time and in flat memory.
//!
//! Each line is matched against the three layouts. A program's own output is told from perf's by where it stands:
//! rows of text count between a heading and the elapsed time, and elsewhere only if they are spelt like perf's
//! and the file has nothing better.

use std::mem::take;

use super::number::Doubt;
use super::reflow::Margin;
use super::row::{ParsedLine, looks_like_event};
use super::runs::Runs;
use super::sample::{CountValue, EventCount, Reach, Sample};
use super::{json, number, paste, reflow, row, runs, separated, text};
use crate::diagnostic::{Code, Diagnostic};
use crate::lines::MAX_LINE_BYTES;

/// The most counts in one run or interval: 256 events on each of 1,024 CPUs.
pub(crate) const MAX_COUNTS: usize = 1 << 18;
/// Rows with no heading are looked at for repeats at every multiple of this, to keep memory flat.
const SPLIT_EVERY: usize = 1 << 12;
const MAX_SKIPPED_LINE_WARNINGS: usize = 5;

/// Whose the strays turned out to be, when there were too many to keep.
#[derive(Clone, Copy)]
enum Bulk {
    Perfs,
    Programs,
}

/// Takes lines, and gives samples as they become complete.
#[derive(Default)]
pub(crate) struct PerfReader {
    /// The heading that the current rows stand under.
    heading: Option<Sample>,
    /// Whether something other than perf's rows has come since the heading.
    interrupted: bool,
    /// Whether a percentage on a line of its own belongs to the last row.
    continuable: bool,
    margin: Margin,
    /// The start of a line that a mail program has wrapped.
    wrapped: Option<String>,
    /// Whether the last line ended at a `#`, so that the next is the comment.
    comment_follows: bool,
    saw_interval_heading: bool,
    rows: Vec<ParsedLine>,
    /// Rows with nothing around them to show that perf printed them.
    strays: Vec<ParsedLine>,
    bulk: Option<Bulk>,
    /// The lines so far of an object that a JSON formatter has spread out.
    object: Option<String>,
    cpu: Option<String>,
    decimal_mark: Option<char>,
    /// The first number that nothing has settled, and its line.
    unsettled: Option<(Doubt, usize)>,
    skipped_lines: usize,
    guessed_status: bool,
    runs: Runs,
}

impl PerfReader {
    /// Reads a whole text. The diagnostics end with the error, if there is one.
    #[cfg(test)]
    pub(crate) fn read(text: &str) -> (Vec<Sample>, Vec<Diagnostic>) {
        let mut reader = Self::default();
        let fed = text.lines().zip(1..).try_for_each(|(line, number)| reader.feed(number, line));
        let error = fed.and_then(|()| reader.finish()).err();
        (reader.runs.ready.into(), reader.runs.diagnostics.into_iter().chain(error).collect())
    }

    /// Takes the next line. An error means that a limit is passed, and the reading must stop.
    pub(crate) fn feed(&mut self, number: usize, line: &str) -> Result<(), Diagnostic> {
        let line = paste::restore(line);
        let is_heading = line.contains(text::HEADING);
        let line = if is_heading { &line } else { self.margin.strip(&line) }.trim_end();
        match (is_heading || self.heading.is_some()).then(|| reflow::unjoined(line)).flatten() {
            Some(lines) => lines.iter().for_each(|line| self.line(number, line)),
            None => self.line(number, line),
        }
        if self.rows.len() > MAX_COUNTS {
            let message = format!("line {number}: one run has more than the limit of {MAX_COUNTS} counts");
            return Err(Diagnostic::error(Code::TooLong, message));
        }
        Ok(())
    }

    /// Ends the input. An error means that it held no counts.
    pub(crate) fn finish(&mut self) -> Result<(), Diagnostic> {
        match self.bulk {
            Some(Bulk::Perfs) => self.rows.append(&mut self.strays),
            Some(Bulk::Programs) => self.strays.clear(),
            None => {}
        }
        self.close();
        if self.runs.is_empty() {
            self.rows = take(&mut self.strays);
            self.close();
        }
        self.runs.release();
        if let Some(ParsedLine { line, .. }) = self.strays.first() {
            let message = format!("line {line} looks like a count but stands outside any run, so it is left out");
            self.runs.diagnostics.push(Diagnostic::note(Code::SkippedLine, message));
        }
        if let Some((Doubt { text, mark, as_decimal }, line)) = self.unsettled.take() {
            let whole = text.replace(mark, "");
            let message = format!(
                "line {line}: {text} is ambiguous: it could be read two ways, as {whole} or as {as_decimal}, \
                 and nothing in the file settles it"
            );
            let help = format!(
                "it is taken as {whole}, since perf prints no count with that many decimals. \
                 Include the `seconds time elapsed` line, or run perf with LC_ALL=C"
            );
            self.runs.diagnostics.push(Diagnostic::warning(Code::AmbiguousNumber, message).with_help(help));
        }
        if self.runs.is_empty() {
            let help = "perf stat prints them on standard error, and leaves them out with --metric-only. Try:\n  \
                        perf stat -o counts.txt -e cache-misses -- ./program";
            return Err(Diagnostic::error(Code::NoCounts, "there are no counts from perf stat in it").with_help(help));
        }
        Ok(())
    }

    pub(crate) fn next_sample(&mut self) -> Option<Sample> {
        self.runs.ready.pop_front()
    }

    /// What has been found wrong with the input since the last call.
    pub(crate) fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        take(&mut self.runs.diagnostics)
    }

    fn line(&mut self, number: usize, line: &str) {
        if line.is_empty() || self.gather_object(number, line) {
            return;
        }
        if line.starts_with(['[', '{']) && line.matches(json::COUNT_KEY).nth(1).is_some() {
            return line.split('}').filter_map(json::row).for_each(|row| self.add(ParsedLine { line: number, ..row }));
        }
        if self.comment_follows && !line.starts_with("  ") && !line.contains('#') && text::elapsed(line).is_none() {
            self.comment_follows = false;
            return self.line_between_rows(number, &format!("# {line}"));
        }
        let row = self.row(line).or_else(|| self.row(reflow::from_timestamp(line)?).filter(|row| row.time.is_some()));
        let joined =
            self.wrapped.take().filter(|_| row.is_none()).map(|start| format!("{start} {}", line.trim_start()));
        if let Some(joined) = joined.filter(|joined| {
            self.row(joined).is_some() || text::elapsed(joined).is_some() && text::elapsed(line).is_none()
        }) {
            return self.line(number, &joined);
        }
        self.comment_follows = line.ends_with(" #");
        match row {
            Some(row) => self.add(ParsedLine { line: number, ..row }),
            None => self.other_line(number, line),
        }
    }

    /// Returns whether the line was part of an object that spans lines.
    fn gather_object(&mut self, number: usize, line: &str) -> bool {
        let line = line.trim_start();
        match self.object.take() {
            _ if line == "{" => self.object = Some(line.to_owned()),
            Some(object) if line.starts_with('"') && object.len() < MAX_LINE_BYTES => self.object = Some(object + line),
            Some(object) if line.starts_with('}') => {
                json::row(&object).into_iter().for_each(|row| self.add(ParsedLine { line: number, ..row }));
            }
            _ => return false,
        }
        true
    }

    fn row(&self, line: &str) -> Option<ParsedLine> {
        if line.contains(json::COUNT_KEY) {
            return json::row(line);
        }
        // This saves trying the other layout on each line of a long log.
        if let Some(row) =
            self.saw_interval_heading.then(|| self.text_row(line)).flatten().filter(|row| row.time.is_some())
        {
            return Some(row);
        }
        let unquoted = line.contains('"').then(|| separated::unquoted(line));
        let separated_line = unquoted.as_deref().unwrap_or(line);
        separated::row(separated_line).or_else(|| self.text_row(line)).or_else(|| {
            let row = separated::old_row(separated_line).filter(|_| self.heading.is_none())?;
            Some(ParsedLine { unmistakable: row.time.is_some(), ..row })
        })
    }

    fn text_row(&self, line: &str) -> Option<ParsedLine> {
        let on_cpus = self.heading.as_ref().map_or(self.saw_interval_heading, |run| run.reach == Reach::Cpus);
        let mut row = text::row(line, on_cpus)?;
        let EventCount { event, count, percent_running, spread_percent, .. } = &row.reading;
        let in_perfs_style = count.value().is_none() || percent_running.is_some() || spread_percent.is_some();
        let expected = if row.time.is_some() { self.saw_interval_heading } else { self.is_among_rows() };
        if !expected && !in_perfs_style && !looks_like_event(event) {
            return None;
        }
        row.unmistakable = self.heading.is_some() || row.time.is_some();
        if count.value().is_some() {
            row.reading.percent_running.get_or_insert(100.0);
        }
        Some(row)
    }

    fn is_among_rows(&self) -> bool {
        self.heading.is_some() && !self.interrupted
    }

    fn add(&mut self, mut row: ParsedLine) {
        self.continuable = true;
        if row.lost_status {
            row.guess_status();
            if !std::mem::replace(&mut self.guessed_status, true) {
                let EventCount { event, count, .. } = &row.reading;
                let status = count.status().replace('-', " ");
                let message = format!("line {}: {event} has no count, and is taken as {status}", row.line);
                let help = "web pages drop perf's <not counted> and <not supported> as if they were tags";
                self.runs.diagnostics.push(Diagnostic::note(Code::LostStatus, message).with_help(help));
            }
        }
        if row.unmistakable {
            self.strays.clear();
            if self.rows.last().is_some_and(|last| last.time != row.time) {
                self.close();
            }
            self.rows.push(row);
        } else {
            self.strays.push(row);
            if self.strays.len() == SPLIT_EVERY {
                self.judge_strays();
            }
        }
        let is_due = !self.rows.is_empty() && self.rows.len().is_multiple_of(SPLIT_EVERY);
        if is_due && self.heading.is_none() && self.strays.is_empty() {
            self.close_repeats();
        }
    }

    /// So many rows with no heading are a program's, such as du's, unless they are by CPU or are old runs of -x.
    fn judge_strays(&mut self) {
        let readings: Vec<_> = self.strays.iter().map(|row| row.reading.clone()).collect();
        let is_by_cpu = readings.iter().all(|reading| reach(reading) == Reach::Cpus);
        let is_old = readings.iter().all(|reading| reading.percent_running.is_none());
        if is_by_cpu || is_old && runs::period(&readings, false) < readings.len() {
            self.rows.append(&mut self.strays);
            self.bulk = Some(Bulk::Perfs);
        } else {
            self.strays.clear();
            self.bulk = Some(Bulk::Programs);
        }
    }

    fn other_line(&mut self, number: usize, line: &str) {
        let trimmed = line.trim_start();
        if let Some(heading) = text::heading(line) {
            self.close();
            self.strays.clear();
            (self.heading, self.interrupted, self.margin) = (Some(heading), false, Margin::of_heading(line));
        } else if let Some((seconds, spread)) = text::elapsed(line) {
            if !self.strays.is_empty() {
                self.close();
                self.rows = take(&mut self.strays);
            }
            let run = self.heading.get_or_insert_default();
            (run.elapsed, run.elapsed_spread_percent) = (Some(seconds.value), spread);
            if let Some(first) = self.rows.first_mut() {
                first.decimal_mark = seconds.decimal_mark.or(first.decimal_mark);
            }
            self.close();
            self.margin = Margin::default();
        } else if let Some(id) = trimmed.strip_prefix("Using CPUID ") {
            self.close();
            self.cpu = Some(id.trim().to_owned());
        } else if trimmed.starts_with("# started on ") {
            self.close();
            self.runs.end_series();
        } else if text::is_interval_heading(line) {
            self.saw_interval_heading = true;
        } else {
            self.line_between_rows(number, line);
        }
    }

    /// The rest of a row, a row that is damaged, or the program's own output.
    fn line_between_rows(&mut self, number: usize, line: &str) {
        if text::is_unfinished(line) && (self.heading.is_some() || self.saw_interval_heading) {
            self.wrapped = Some(line.to_owned());
            return;
        }
        // The name of a metric, which a mail program wrapped into the first column.
        let may_be_wrapped =
            !line.starts_with("  ") && line.trim_start().split(' ').next().is_some_and(text::is_metric_name);
        let is_expected = |row: &ParsedLine| row.time.is_some() || self.is_among_rows() && !may_be_wrapped;
        if let Some(row) = text::row_without_status(line).filter(is_expected) {
            return self.add(ParsedLine { unmistakable: true, line: number, ..row });
        }
        self.continuable &= !text::is_metric_title(line);
        let damaged = line.contains(json::COUNT_KEY) || separated::is_damaged(line) || self.is_damaged_text(line);
        let remarks = text::Remarks::of(line);
        let is_remark = remarks.running.is_some() || remarks.spread.is_some();
        let last = self.strays.last_mut().or(self.rows.last_mut()).filter(|_| self.continuable && !damaged);
        match last {
            Some(last) if is_remark && last.reading.percent_running.is_none_or(|share| share == 100.0) => {
                remarks.apply(last);
            }
            _ if line.contains('#') && !damaged => {}
            _ => self.interrupted |= !self.rows.is_empty() && !is_remark,
        }
        if damaged {
            self.continuable = false;
            self.skipped_lines += 1;
            if self.skipped_lines <= MAX_SKIPPED_LINE_WARNINGS {
                let message = format!("line {number} looks like a count but cannot be read, so it is left out");
                self.runs.diagnostics.push(Diagnostic::warning(Code::SkippedLine, message).at(line, 0..line.len()));
            }
        }
    }

    fn is_damaged_text(&self, line: &str) -> bool {
        let before_comment = line.split('#').next().unwrap_or(line);
        let mut words = before_comment.split_whitespace();
        let in_run = self.heading.is_some()
            || number::timestamp(line.trim_start()).is_some_and(|(_, rest)| rest.starts_with(' '));
        in_run && words.any(|word| word.contains(|c: char| c.is_ascii_digit())) && words.any(looks_like_event)
    }

    /// Ends the runs that are complete among rows that go on and on.
    fn close_repeats(&mut self) {
        let readings: Vec<_> = self.rows.iter().map(|row| row.reading.clone()).collect();
        let length = runs::period(&readings, false);
        if length <= readings.len() / 2 && self.rows[0].time.is_none() {
            let unfinished = self.rows.split_off(readings.len() / length * length);
            self.close();
            self.rows = unfinished;
        }
    }

    /// Ends the current run or interval.
    fn close(&mut self) {
        let (heading, rows) = (self.heading.take(), take(&mut self.rows));
        self.continuable = false;
        let Some(time) = rows.first().map(|row| row.time) else { return };
        self.decimal_mark = rows.iter().find_map(|row| row.decimal_mark).or(self.decimal_mark);
        self.unsettled.take_if(|(doubt, _)| self.decimal_mark.is_some_and(|mark| mark != doubt.mark));
        let readings: Vec<_> = rows.into_iter().map(|row| self.settled(row)).collect();
        let unmarked = heading.is_none() && time.is_none();
        let mut sample = Sample { time, cpu: self.cpu.clone(), is_stretched: true, ..heading.unwrap_or_default() };
        if sample.reach == Reach::Unknown {
            sample.reach = reach(&readings[0]);
        }
        if !unmarked {
            return self.runs.add(Sample { readings, ..sample });
        }
        for run in readings.chunks(runs::period(&readings, true)) {
            self.runs.add(Sample { readings: run.to_vec(), ..sample.clone() });
        }
    }

    /// The row's reading, with a number in doubt read by the file's decimal mark.
    fn settled(&mut self, ParsedLine { mut reading, doubt, line, .. }: ParsedLine) -> EventCount {
        match doubt {
            Some(doubt) if self.decimal_mark == Some(doubt.mark) && reading.unit.is_some() => {
                reading.count = CountValue::Counted(doubt.as_decimal);
            }
            Some(doubt) if self.decimal_mark.is_none_or(|mark| mark == doubt.mark) => {
                self.unsettled.get_or_insert((doubt, line));
            }
            _ => {}
        }
        reading
    }
}

fn reach(reading: &EventCount) -> Reach {
    match &reading.place.part {
        Some(part) if row::topology(part) != Some(part.len()) => Reach::Task,
        None if reading.place.cgroup.is_none() => Reach::Unknown,
        _ => Reach::Cpus,
    }
}
