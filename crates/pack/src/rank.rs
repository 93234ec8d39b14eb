//! The third stage: which items matter most.

use crate::item::Item;

/// Sets each item's priority: earlier sources win. The items keep their order.
pub fn rank(mut items: Vec<Item>) -> Vec<Item> {
    for (place, item) in items.iter_mut().enumerate() {
        item.priority = place;
    }
    items
}
