//! Who gets how much of a budget. This knows numbers only.

use base::Result;

/// Each item that is left out gets a marker while there are no more than this, or while the
/// markers take no more than a quarter of the budget. Beyond that, content matters more.
const FEW: usize = 20;

/// What an item asks of the budget.
pub struct Claim {
    pub priority: usize,
    /// There is no plan without its best rendition.
    pub is_required: bool,
    /// Whether there is a best rendition. Its tokens are asked for only if there may be room.
    pub has_own: bool,
    /// The tokens of each other rendition, the best first.
    pub shorter: Vec<u64>,
    /// The tokens of the marker that names it.
    pub marker: u64,
    /// The earlier item that it repeats. It is of use only beside that one's best rendition.
    pub repeats: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Rendition(usize),
    Marker,
    /// It is only counted, in the summary.
    Unnamed,
}

pub struct Plan {
    /// One for each claim.
    pub choices: Vec<Choice>,
    /// The sum of what is chosen.
    pub tokens: u64,
}

/// Gives the tokens of a claim's best rendition, if they are within a room.
pub type Own<'a> = dyn FnMut(usize, u64) -> Result<Option<u64>> + 'a;

/// `summary` is the tokens of the line that counts the unnamed. Nothing, if that and what is
/// required do not fit.
pub fn plan(claims: &[Claim], summary: u64, budget: u64, own: &mut Own) -> Result<Option<Plan>> {
    let order = by_priority(claims);
    let all_named = choose(claims, &order, Choice::Marker, budget, own)?.filter(|plan| {
        let left_out = || claims.iter().zip(&plan.choices).filter(|(_, it)| **it == Choice::Marker);
        left_out().count() <= FEW || left_out().map(|(it, _)| it.marker).sum::<u64>() <= budget / 4
    });
    if all_named.is_some() {
        return Ok(all_named);
    }
    let Some(room) = budget.checked_sub(summary) else { return Ok(None) };
    let Some(mut plan) = choose(claims, &order, Choice::Unnamed, room, own)? else {
        return Ok(None);
    };
    plan.tokens += summary;
    for index in order {
        if plan.choices[index] == Choice::Unnamed {
            if claims[index].marker > budget - plan.tokens {
                break;
            }
            plan.tokens += claims[index].marker;
            plan.choices[index] = Choice::Marker;
        }
    }
    Ok(Some(plan))
}

/// In a tie the earlier goes first. A repeat lends its priority to the item that holds its text.
fn by_priority(claims: &[Claim]) -> Vec<usize> {
    let mut priorities: Vec<usize> = claims.iter().map(|claim| claim.priority).collect();
    for claim in claims {
        if let Some(first) = claim.repeats {
            priorities[first] = priorities[first].min(claim.priority);
        }
    }
    let mut order: Vec<usize> = (0..claims.len()).collect();
    order.sort_by_key(|&index| (!claims[index].is_required, priorities[index]));
    order
}

/// Gives each item, in `order`, its best rendition that fits beside those before it and the markers
/// still owed. An item that gets none is `left_out`.
fn choose(
    claims: &[Claim],
    order: &[usize],
    left_out: Choice,
    budget: u64,
    own: &mut Own,
) -> Result<Option<Plan>> {
    let owed = |claim: &Claim| if left_out == Choice::Marker { claim.marker } else { 0 };
    let Some(mut spare) = budget.checked_sub(claims.iter().map(owed).sum()) else {
        return Ok(None);
    };
    let mut choices = vec![left_out; claims.len()];
    for &index in order {
        let claim = &claims[index];
        if claim.repeats.is_some_and(|first| choices[first] != Choice::Rendition(0)) {
            continue;
        }
        let room = spare + owed(claim);
        let whole = if claim.has_own { own(index, room)? } else { None };
        let mut renditions =
            whole.map(|it| (0, it)).into_iter().chain((1..).zip(claim.shorter.iter().copied()));
        let best =
            renditions.find_map(|(rendition, tokens)| Some((rendition, room.checked_sub(tokens)?)));
        if let Some((rendition, left)) = best {
            (choices[index], spare) = (Choice::Rendition(rendition), left);
        }
        if claim.is_required && choices[index] != Choice::Rendition(0) {
            return Ok(None);
        }
    }
    Ok(Some(Plan { choices, tokens: budget - spare }))
}
