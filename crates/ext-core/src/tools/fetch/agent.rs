//! `browser_agent`: a vision model looks at the page and chooses one `browser_action` after another.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::action::Act;
use super::model::{Model, read_choice};
use crate::base::text::cut;
use crate::driver::clock::{self, Deadline};
use crate::driver::{Browser, Call, Owner, Run, Stored, TabId};
use crate::operate::Operator;
use crate::wire::protocol::Question;
use crate::wire::schema;
use crate::wire::tool::{Effect, Record, Tool, View};
use crate::{Kind, Result};

/// Clients give up after 60 s. The model is awaited for the first, and its step for the second.
const THINKING_MS: u32 = 44_000;
const ACTING_MS: u32 = 54_000;
/// A model that gives this many unusable answers in a row will not give a better one.
const MAX_FAULTS: usize = 3;

/// Lets the user's vision model pursue a goal on a page by clicking and typing, and returns its
/// answer and its steps. It acts with the user's logins, so state in the goal what it may change.
#[derive(Deserialize, JsonSchema)]
pub struct Agent {
    #[schemars(length(max = 2083))]
    url: String,
    #[schemars(length(min = 1, max = 10_000))]
    goal: String,
    #[serde(default = "usual_steps")]
    #[schemars(range(min = 1, max = 50))]
    max_steps: usize,
}

fn usual_steps() -> usize {
    15
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    outcome: Outcome,
    answer: Option<String>,
    blocked: bool,
    /// Why there is no answer, and what to do.
    detail: Option<String>,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Done,
    Blocked,
    OutOfSteps,
    OutOfTime,
    Failed,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Step {
    /// The model's choice, as JSON.
    action: String,
    ok: bool,
    result: String,
}

impl Tool for Agent {
    const NAME: &str = "browser_agent";
    const EFFECT: Effect = Effect::COMMITS;
    type Output = Record<Report>;
}

/// A run whose call had to reply before it ended. The same call goes on with it.
#[derive(Default, Serialize, Deserialize)]
struct Pursuit {
    url: String,
    goal: String,
    /// Where it stopped. A page that has moved on since is not the one that the steps were taken on.
    page: Option<(TabId, String)>,
    steps: Vec<Step>,
    model: Model,
}

impl Stored for Pursuit {
    const NAME: &str = "agent";
}

impl Run for Agent {
    async fn run(self, call: &Call) -> Result<Record<Report>> {
        let deadlines = [THINKING_MS, ACTING_MS].map(Deadline::after);
        call.ask::<()>(Question::NeedModel).await?;
        let mut kept = call.state::<Pursuit>(Owner::Client).await?;
        let mut pursuit = std::mem::take(&mut *kept);
        let now_at = page_of(call).await;
        let is_same_tab =
            pursuit.page.as_ref().zip(now_at.as_ref()).is_some_and(|(then, now)| then.0 == now.0);
        let resumes = is_same_tab && (&pursuit.url, &pursuit.goal) == (&self.url, &self.goal);
        if !resumes {
            pursuit = Pursuit { url: self.url.clone(), goal: self.goal.clone(), ..Pursuit::default() };
        }
        pursuit.model.is_thinking &= pursuit.page == now_at;
        let first = if resumes {
            json!({"action": "screenshot"})
        } else {
            json!({"action": "goto", "url": self.url})
        };
        let ending = async {
            let view = act(call, first).await?;
            self.pursue(call, &mut pursuit, view, deadlines).await
        };
        let (outcome, text) = match ending.await {
            Ok(end) => end,
            Err(error) if pursuit.steps.is_empty() => return Err(error),
            // The caller must still learn what was done to the page.
            Err(error) => (Outcome::Failed, format!("{error}. {}", error.hint)),
        };
        let steps = pursuit.steps.clone();
        if outcome == Outcome::OutOfTime {
            *kept = Pursuit { page: page_of(call).await, ..pursuit };
        }
        let (answer, detail) = if outcome == Outcome::Done { (Some(text), None) } else { (None, Some(text)) };
        Ok(Record(Report { outcome, answer, blocked: outcome == Outcome::Blocked, detail, steps }))
    }
}

async fn page_of(call: &Call) -> Option<(TabId, String)> {
    let tab = Operator::new(call).await.ok()?.tab().await.ok()?;
    Some((tab.id(), tab.state(|state| state.url.clone())?.into()))
}

impl Agent {
    async fn pursue(
        &self,
        call: &Call,
        Pursuit { steps, model, .. }: &mut Pursuit,
        mut view: View,
        [thinking, acting]: [Deadline; 2],
    ) -> Result<(Outcome, String)> {
        let late =
            "This call's time is up. Call again with the same url and goal, and the run goes on from here.";
        loop {
            if let Some(state) = view.state.as_ref().filter(|state| state["blocked"] == true) {
                let said = |field: &str| state[field].as_str().unwrap_or_default();
                return Ok((
                    Outcome::Blocked,
                    format!("The page shows {}. {}", said("reason"), said("hint")),
                ));
            }
            if steps.iter().rev().take_while(|step| !step.ok).count() == MAX_FAULTS {
                return Ok((Outcome::Failed, format!("The model's last {MAX_FAULTS} steps all failed.")));
            }
            call.stage(format!("Asking the model for step {}", steps.len() + 1));
            let past: String =
                steps.iter().map(|step| format!("{} -> {}\n", step.action, step.result)).collect();
            let task = format!("Goal: {}\n\nSteps so far:\n{past}", self.goal);
            let Some(said) = model.ask(call, &task, &view, thinking).await? else {
                return Ok((Outcome::OutOfTime, late.into()));
            };
            let choice = read_choice(&said);
            if let Some(done) = choice.as_ref().ok().filter(|choice| choice["action"] == "done") {
                let answer = &done["answer"];
                let answer = answer
                    .as_str()
                    .map(String::from)
                    .or_else(|| (!answer.is_null()).then(|| answer.to_string()));
                return Ok((Outcome::Done, answer.unwrap_or_default()));
            }
            if steps.len() >= self.max_steps {
                return Ok((Outcome::OutOfSteps, "The page stays open. Go on with browser_action.".into()));
            }
            let action = choice.as_ref().map_or_else(|_| cut(&said, 300).into(), Value::to_string);
            let Some(outcome) = clock::within(acting.left_ms(), async { act(call, choice?).await }).await
            else {
                let result = "The page was too slow to tell whether this was done.".into();
                steps.push(Step { action, ok: false, result });
                return Ok((Outcome::OutOfTime, late.into()));
            };
            let result = outcome.as_ref().map_or_else(ToString::to_string, summary);
            steps.push(Step { action, ok: outcome.is_ok(), result });
            view = match outcome {
                Ok(view) => view,
                Err(error) if is_the_models_fault(error.kind) => {
                    act(call, json!({"action": "screenshot"})).await?
                }
                Err(error) => return Err(error),
            };
        }
    }
}

async fn act(call: &Call, mut arguments: Value) -> Result<View> {
    arguments["return_screenshot"] = json!(true);
    let step: Act = serde_json::from_value(schema::check(&schema::of_arguments::<Act>(), arguments)?)?;
    step.run(call).await
}

/// A view begins with what was done.
fn summary(view: &View) -> String {
    cut(view.text.lines().next().unwrap_or_default(), 300).into()
}

fn is_the_models_fault(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        InvalidArgument | StaleElement | Covered | NotActionable | Ambiguous | NoEffect | DialogOpen
    )
}
