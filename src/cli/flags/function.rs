//! The flags that say that a subject is one function, and how it is used.

use crate::fuzz::Misreading;
use crate::harness::Shape;
use crate::harness::model::function::Function;
use crate::harness::model::interface::Interface;

#[derive(clap::Args)]
pub struct FunctionFlags {
    /// Test one function of this shape: --python MODULE:NAME, --node FILE[:EXPORT] or -- CMD
    #[arg(long, value_enum, value_name = "SHAPE", group = "interface")]
    function: Option<Shape>,
    /// What the caller does with the function's result [default: nothing]
    #[arg(long, value_enum, value_name = "STEP,…", value_delimiter = ',', requires = "function")]
    then: Vec<Misreading>,
    /// Judge the function by Windows' rules, and give it ntpath or path.win32
    #[arg(long, requires = "function")]
    windows: bool,
    /// The function takes its two arguments the other way round
    #[arg(long, requires = "function")]
    swap: bool,
    /// An input that the function accepts, if it takes only some, such as uploads/a.png
    #[arg(long, value_name = "INPUT", requires = "function")]
    example: Option<String>,
}

impl FunctionFlags {
    /// The function that the flags describe. What `earlier` says of its caller still holds, so that
    /// a replay never passes for want of a flag.
    pub fn function(self, earlier: &Interface) -> Option<Function> {
        let Self { function, then, windows, swap, example } = self;
        let mut function = Function { shape: function?, then, windows, swap, example };
        if let Interface::Function(earlier) = earlier {
            function.widen(earlier);
        }
        Some(function)
    }
}
