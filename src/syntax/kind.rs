//! The kinds of tokens and nodes.

macro_rules! kinds {
    (fixed { $($fixed:ident $text:literal,)* } other { $($(#[$doc:meta])* $other:ident,)* }) => {
        /// What a token or a node is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum SyntaxKind {
            $(#[doc = concat!("`", $text, "`")] $fixed,)*
            $($(#[$doc])* $other,)*
        }

        impl SyntaxKind {
            /// The spelling of a keyword or a punctuation mark.
            pub fn text(self) -> Option<&'static str> {
                match self {
                    $(Self::$fixed => Some($text),)*
                    _ => None,
                }
            }

            #[inline(always)]
            pub(super) fn from_byte(byte: u8) -> Self {
                #[allow(non_upper_case_globals)]
                mod byte {
                    $(pub const $fixed: u8 = super::SyntaxKind::$fixed as u8;)*
                    $(pub const $other: u8 = super::SyntaxKind::$other as u8;)*
                }
                match byte {
                    $(byte::$fixed => Self::$fixed,)*
                    $(byte::$other => Self::$other,)*
                    _ => Self::Error,
                }
            }
        }
    };
}

kinds! {
    fixed {
        And "and", Break "break", Do "do", Else "else", ElseIf "elseif", End "end", False "false",
        For "for", Function "function", Goto "goto", If "if", In "in", Local "local", Nil "nil",
        Not "not", Or "or", Repeat "repeat", Return "return", Then "then", True "true",
        Until "until", While "while",
        Plus "+", Minus "-", Star "*", Slash "/", Percent "%", Caret "^", Hash "#",
        EqualEqual "==", NotEqual "~=", LessEqual "<=", GreaterEqual ">=", Less "<", Greater ">",
        Equal "=", LeftParenthesis "(", RightParenthesis ")", LeftBrace "{", RightBrace "}",
        LeftBracket "[", RightBracket "]", DoubleColon "::", Semicolon ";", Colon ":", Comma ",",
        Dot ".", DoubleDot "..", Ellipsis "...",
    }
    other {
        /// An identifier.
        Name,
        /// A numeral.
        Number,
        /// A quoted or a long string.
        String,
        /// Text that is no token of Lua.
        Invalid,
        /// Empty, but carries the white space at the end of the file.
        EndOfFile,
        /// A short or a long comment.
        Comment,
        /// White space too long for the next token to carry.
        Whitespace,
        /// A byte order mark, the game's `KLEI` header or a `#!` line.
        Preamble,

        /// The whole file: a `Block` and `EndOfFile`.
        Chunk,
        /// Statements and stray semicolons.
        Block,
        /// `a, b.c = 1, 2`
        Assignment,
        /// `local a, b = 1, 2`
        LocalAssignment,
        /// `f(x)` as a statement; holds one `Suffixed`.
        CallStatement,
        /// `do ... end`
        DoStatement,
        /// `while c do ... end`
        WhileStatement,
        /// `repeat ... until c`
        RepeatStatement,
        /// `if c then ... elseif d then ... else ... end`, flat.
        IfStatement,
        /// `for i = 1, 10 do ... end`
        NumericFor,
        /// `for k, v in f do ... end`
        GenericFor,
        /// `function a.b:c() ... end`
        FunctionStatement,
        /// `local function f() ... end`
        LocalFunction,
        /// `return a, b`
        ReturnStatement,
        /// `break`
        BreakStatement,
        /// `goto name`
        GotoStatement,
        /// `::name::`
        Label,
        /// `a or b or c`, flat.
        Disjunction,
        /// `a and b and c`, flat.
        Conjunction,
        /// `a < b == c`, flat and applied from left to right.
        Comparison,
        /// Arithmetic and `..`: `a * b + c`, flat and applied from left to right. An operand that
        /// binds more tightly is a node of its own.
        Binary,
        /// `not a`, `-a` or `#a`
        Unary,
        /// `(a)`
        Parenthesized,
        /// A name or `(a)` with fields, indexes and calls: `a.b[c]:d(e)`, flat.
        Suffixed,
        /// `(a, b)`, `"text"` or `{...}` after a function.
        Arguments,
        /// `{ a, b = 1, [c] = 2 }`, with the tokens of its fields as direct children.
        Table,
        /// `function() ... end`
        FunctionExpression,
        /// `(a, b) ... end`
        FunctionBody,
        /// What the parser skipped.
        Error,
    }
}

impl SyntaxKind {
    /// Whether tokens of this kind mean nothing to Lua.
    #[inline(always)]
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Comment | Self::Whitespace | Self::Preamble)
    }
}
