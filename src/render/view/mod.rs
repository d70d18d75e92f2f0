//! The parts of a story, as the inputs of their templates.

mod panel_view;
mod query_view;
mod scene_view;
mod step_table;

pub use panel_view::{PanelView, panel_view};
pub use query_view::{KEYWORDS, QueryView};
pub use scene_view::{SceneView, due_panels, scene_views};
pub use step_table::{StepTable, StepView};
