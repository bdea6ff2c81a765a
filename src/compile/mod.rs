//! Lowers a syntax tree to bytecode, in one pass from left to right.
//!
//! Registers are a stack: locals at the bottom, and above them the temporaries of the statement at
//! hand. The compiler also keeps the position of the last token that it has passed, and gives that to
//! each instruction. It emits when PUC Lua would, so errors name the same lines.

mod code;
mod conditions;
mod constants;
mod constructors;
mod expressions;
mod functions;
mod labels;
mod loops;
mod operand;
mod reader;
mod scopes;
mod statements;
mod templates;

use crate::{
    Dialect,
    bytecode::{Chunk, Instruction, Position, Source},
    syntax::{ParseOptions, SyntaxError, TooLarge, Tree},
};

pub enum CompileError {
    Syntax(SyntaxError),
    /// The tree would pass the memory limit.
    TooLarge,
}

/// Compiles `source` after its first `preamble` bytes. If it `is_watched` by a hook, the constant fields of
/// tables get instructions too, so that their lines are seen.
pub fn compile(
    source: &[u8],
    preamble: usize,
    dialect: Dialect,
    max_memory: usize,
    is_watched: bool,
) -> Result<Chunk, CompileError> {
    let options = ParseOptions { dialect, preamble, max_errors: 1, max_memory };
    let tree = Tree::parse_with(source, options).map_err(|TooLarge| CompileError::TooLarge)?;
    lower(&tree, is_watched).map_err(CompileError::Syntax)
}

/// Compiles a tree, or gives its first error.
fn lower(tree: &Tree, is_watched: bool) -> Result<Chunk, SyntaxError> {
    if let Some(error) = tree.errors().first() {
        return Err(error.clone());
    }
    let text = tree.text.bytes();
    let mut compiler = Compiler {
        tree,
        dialect: tree.dialect(),
        is_watched,
        chunk: Chunk {
            dialect: tree.dialect(),
            source: Some(Source::new(text)),
            // An entry takes at least three elements, apart from lists of literals.
            templates: Vec::with_capacity(tree.elements / 3),
            ..Chunk::default()
        },
        constants: constants::Constants::new(text.len()),
        templates: templates::Templates::new(text.len()),
        item_start: 0,
        code: Vec::with_capacity(text.len() / 32),
        positions: Vec::with_capacity(text.len() / 32),
        position: 0,
        function: functions::Function::default(),
        enclosing: Vec::new(),
        variables: scopes::Variables::default(),
        error: None,
    };
    compiler.main_function(tree.root());
    if let Some(error) = compiler.error {
        return Err(error);
    }
    compiler.constants.move_into(&mut compiler.chunk);
    debug_assert_eq!(compiler.chunk.verify(), Ok(()));
    Ok(compiler.chunk)
}

struct Compiler<'a> {
    tree: &'a Tree<'a>,
    dialect: Dialect,
    is_watched: bool,
    chunk: Chunk,
    constants: constants::Constants,
    templates: templates::Templates,
    /// The end of the first token of the latest positional item that may hold a call.
    item_start: Position,
    /// The code of the unfinished functions, outermost first, and where each instruction came from.
    code: Vec<Instruction>,
    positions: Vec<Position>,
    /// The end of the last token passed.
    position: Position,
    function: functions::Function<'a>,
    enclosing: Vec<functions::Function<'a>>,
    variables: scopes::Variables<'a>,
    /// The first error. The statement at hand is still finished, into code that is thrown away.
    error: Option<SyntaxError>,
}

impl Compiler<'_> {
    /// Reports an error at the next token, which `is_quoted` names in the message.
    #[cold]
    fn report(&mut self, is_quoted: bool, message: impl FnOnce(&Self) -> String) {
        if self.error.is_none() {
            self.error = Some(self.tree.text.error_after(self.position, &message(self), is_quoted));
        }
    }

    fn line_of(&self, position: Position) -> u32 {
        self.tree.text.line_at(position as usize)
    }
}
