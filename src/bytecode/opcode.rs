//! The opcode table. The enum, the listing and the verifier all derive from it.

/// One instruction. Every opcode has the same four fields; the table says what each one means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct Instruction {
    pub opcode: Opcode,
    pub a: u8,
    pub b: u8,
    pub c: u8,
    pub d: u32,
}

/// What a field of an instruction holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Nothing; always 0.
    Unused,
    /// A register that is only read.
    Read,
    /// A register that is written.
    Write,
    /// The first of a run of registers; see [`Instruction::register_end`].
    Base,
    /// A count or an index that any value is valid for.
    Integer,
    /// The number of registers in use. A collection at this instruction may clear the others.
    Live,
    /// A guess at the key's position in the table, which the VM corrects as it runs.
    Hint,
    Upvalue,
    Constant,
    /// A constant that is a string.
    Name,
    /// A constant whose index is `b + 256 * c`.
    Short,
    /// The upper half of a `Short`.
    High,
    /// The number of instructions to skip.
    Forward,
    /// The number of instructions to go back, this one included. It is charged as steps.
    Back,
    Prototype,
    Template,
}

impl Operand {
    pub const COUNT: usize = Self::Template as usize + 1;
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident($a:ident, $b:ident, $c:ident, $d:ident),)*) => {
        /// An opcode's number is its position in this table, so new ones are only ever appended.
        ///
        /// `R` is a register, `K` a constant and `U` an upvalue. A *count* is a number plus one,
        /// or 0 for "all values up to the top", which the instruction before has set.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Opcode {
            $($(#[$doc])* $name,)*
            /// Stands for another while a debug hook watches. It is in no chunk and no file.
            Trap,
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$name,)*];

            /// The kinds of the fields `a`, `b`, `c` and `d`.
            #[inline(always)]
            pub const fn operands(self) -> [Operand; 4] {
                const TABLE: &[[Operand; 4]] = &[$([Operand::$a, Operand::$b, Operand::$c, Operand::$d],)* [Operand::Unused; 4]];
                TABLE[self as usize]
            }
        }
    };
}

opcodes! {
    /// `R[a] = R[b]`
    Move(Write, Read, Unused, Unused),
    /// `R[a] = K[d]`
    LoadConstant(Write, Unused, Unused, Constant),
    /// Sets `b` registers from `R[a]` to nil.
    LoadNil(Base, Integer, Unused, Unused),
    /// `R[a] = false`, then jumps.
    LoadFalseAndJump(Write, Unused, Unused, Forward),
    /// `R[a] = U[b]`
    GetUpvalue(Write, Upvalue, Unused, Unused),
    /// `U[b] = R[a]`
    SetUpvalue(Read, Upvalue, Unused, Unused),
    /// `R[a] = U[b][K[d]]`
    GetUpvalueField(Write, Upvalue, Hint, Name),
    /// `U[b][K[d]] = R[a]`
    SetUpvalueField(Read, Upvalue, Hint, Name),
    /// `R[a] = R[b][K[d]]`
    GetField(Write, Read, Hint, Name),
    /// `R[b][K[d]] = R[a]`
    SetField(Read, Read, Hint, Name),
    /// `R[a] = R[b][d + 1]`
    GetItem(Write, Read, Unused, Integer),
    /// `R[b][d + 1] = R[a]`
    SetItem(Read, Read, Unused, Integer),
    /// `R[a] = R[b][R[c]]`
    GetIndex(Write, Read, Read, Unused),
    /// `R[b][R[c]] = R[a]`
    SetIndex(Read, Read, Read, Unused),
    /// `R[a + 1] = R[b]; R[a] = R[b][K[d]]`
    GetMethod(Base, Read, Hint, Name),
    /// `R[a]` = a new table built from template `d`.
    NewTable(Write, Unused, Live, Template),
    /// Stores count `b` values from `R[a + 1]` in the table `R[a]`, from index `d + 1`.
    SetList(Base, Integer, Unused, Integer),
    /// `R[a] = R[b] + R[c]`
    Add(Write, Read, Read, Unused),
    /// `R[a] = R[b] - R[c]`
    Subtract(Write, Read, Read, Unused),
    /// `R[a] = R[b] * R[c]`
    Multiply(Write, Read, Read, Unused),
    /// `R[a] = R[b] / R[c]`
    Divide(Write, Read, Read, Unused),
    /// `R[a] = R[b] % R[c]`
    Modulo(Write, Read, Read, Unused),
    /// `R[a] = R[b] ^ R[c]`
    Power(Write, Read, Read, Unused),
    /// `R[a] = R[b] + K[d]`
    AddConstant(Write, Read, Unused, Constant),
    /// `R[a] = R[b] - K[d]`
    SubtractConstant(Write, Read, Unused, Constant),
    /// `R[a] = R[b] * K[d]`
    MultiplyConstant(Write, Read, Unused, Constant),
    /// `R[a] = R[b] / K[d]`
    DivideConstant(Write, Read, Unused, Constant),
    /// `R[a] = R[b] % K[d]`
    ModuloConstant(Write, Read, Unused, Constant),
    /// `R[a] = R[b] ^ K[d]`
    PowerConstant(Write, Read, Unused, Constant),
    /// `R[a] = K[d] + R[b]`
    ConstantAdd(Write, Read, Unused, Constant),
    /// `R[a] = K[d] - R[b]`
    ConstantSubtract(Write, Read, Unused, Constant),
    /// `R[a] = K[d] * R[b]`
    ConstantMultiply(Write, Read, Unused, Constant),
    /// `R[a] = K[d] / R[b]`
    ConstantDivide(Write, Read, Unused, Constant),
    /// `R[a] = -R[b]`
    Negate(Write, Read, Unused, Unused),
    /// `R[a] = not R[b]`
    Not(Write, Read, Unused, Unused),
    /// `R[a] = #R[b]`
    Length(Write, Read, Unused, Unused),
    /// `R[a] = R[b] .. ... .. R[c]`. Registers from `R[b]` up are scratch.
    Concat(Write, Read, Read, Unused),
    /// Jumps forward.
    Jump(Unused, Unused, Unused, Forward),
    /// Jumps back.
    Loop(Unused, Unused, Unused, Back),
    /// Jumps if `R[a]` is neither nil nor false.
    JumpIfTrue(Read, Unused, Unused, Forward),
    /// Jumps if `R[a]` is nil or false.
    JumpIfFalse(Read, Unused, Unused, Forward),
    /// Jumps if `R[a] == R[b]`.
    JumpIfEqual(Read, Read, Unused, Forward),
    /// Jumps unless `R[a] == R[b]`.
    JumpUnlessEqual(Read, Read, Unused, Forward),
    /// Jumps if `R[a] < R[b]`.
    JumpIfLess(Read, Read, Unused, Forward),
    /// Jumps unless `R[a] < R[b]`.
    JumpUnlessLess(Read, Read, Unused, Forward),
    /// Jumps if `R[a] <= R[b]`.
    JumpIfAtMost(Read, Read, Unused, Forward),
    /// Jumps unless `R[a] <= R[b]`.
    JumpUnlessAtMost(Read, Read, Unused, Forward),
    /// Jumps if `R[a] == K[bc]`.
    JumpIfEqualConstant(Read, Short, High, Forward),
    /// Jumps unless `R[a] == K[bc]`.
    JumpUnlessEqualConstant(Read, Short, High, Forward),
    /// Jumps if `R[a] < K[bc]`.
    JumpIfLessConstant(Read, Short, High, Forward),
    /// Jumps unless `R[a] < K[bc]`.
    JumpUnlessLessConstant(Read, Short, High, Forward),
    /// Jumps if `R[a] <= K[bc]`.
    JumpIfAtMostConstant(Read, Short, High, Forward),
    /// Jumps unless `R[a] <= K[bc]`.
    JumpUnlessAtMostConstant(Read, Short, High, Forward),
    /// Jumps if `K[bc] < R[a]`.
    JumpIfGreaterConstant(Read, Short, High, Forward),
    /// Jumps unless `K[bc] < R[a]`.
    JumpUnlessGreaterConstant(Read, Short, High, Forward),
    /// Jumps if `K[bc] <= R[a]`.
    JumpIfAtLeastConstant(Read, Short, High, Forward),
    /// Jumps unless `K[bc] <= R[a]`.
    JumpUnlessAtLeastConstant(Read, Short, High, Forward),
    /// Makes numbers of the counter, limit and step in `R[a..a + 3]`, takes one step back, and jumps.
    ForPrepare(Base, Unused, Unused, Forward),
    /// Steps the counter. Within the limit, copies it to `R[a + 3]` and jumps back.
    ForLoop(Base, Unused, Unused, Back),
    /// Starts a loop over the iterator, state and control in `R[a..a + 3]`, and jumps. `R[a + 3]` is
    /// the VM's own cursor.
    IteratePrepare(Base, Unused, Unused, Forward),
    /// Calls the iterator for `b` values from `R[a + 4]`. `IterateLoop` must follow.
    IterateCall(Base, Integer, Unused, Unused),
    /// Unless `R[a + 4]` is nil, makes it the control and jumps back.
    IterateLoop(Base, Unused, Unused, Back),
    /// Calls `R[a]` with count `b` arguments after it, for count `c` results from `R[a]`.
    Call(Base, Integer, Integer, Unused),
    /// As `Call` for all results, but a Lua function takes over the running function's frame.
    TailCall(Base, Integer, Unused, Unused),
    /// Closes the function's upvalues and returns count `b` values from `R[a]`.
    Return(Base, Integer, Unused, Unused),
    /// Returns nothing, from a function whose locals are never captured.
    ReturnNothing(Unused, Unused, Unused, Unused),
    /// Returns `R[a]`, from a function whose locals are never captured.
    ReturnOne(Read, Unused, Unused, Unused),
    /// `R[a]` = a closure of prototype `d`.
    Closure(Write, Unused, Live, Prototype),
    /// Closes the upvalues of `R[a]` and above.
    Close(Base, Unused, Unused, Unused),
    /// Copies count `b` extra arguments to `R[a]` and on.
    Vararg(Base, Integer, Unused, Unused),
    /// `R[a]` = Lua 5.1's `arg`: a table of the extra arguments, with their number as `n`.
    VarargTable(Write, Unused, Unused, Unused),
}

impl Instruction {
    pub const fn new(opcode: Opcode, a: u8, b: u8, c: u8, d: u32) -> Self {
        Self { opcode, a, b, c, d }
    }

    /// The constant index in `b` and `c`.
    #[inline(always)]
    pub fn short(self) -> u32 {
        u16::from_le_bytes([self.b, self.c]).into()
    }

    /// Each field with its kind. A `Short` comes with both halves.
    #[inline(always)]
    pub fn fields(self) -> [(Operand, u32); 4] {
        let [a, b, c, d] = self.opcode.operands();
        let second = if b == Operand::Short { self.short() } else { self.b.into() };
        [(a, self.a.into()), (b, second), (c, self.c.into()), (d, self.d)]
    }

    /// One past the last register of the run that starts at a `Base`.
    #[inline(always)]
    pub fn register_end(self) -> u32 {
        let (b, c) = (u32::from(self.b), u32::from(self.c));
        u32::from(self.a)
            + match self.opcode {
                Opcode::LoadNil => b,
                Opcode::GetMethod => 2,
                Opcode::SetList | Opcode::TailCall => b.max(1),
                Opcode::Call => b.max(c.saturating_sub(1)).max(1),
                Opcode::Return | Opcode::Vararg => b.saturating_sub(1),
                Opcode::ForPrepare | Opcode::ForLoop | Opcode::IteratePrepare => 4,
                Opcode::IterateLoop => 5,
                Opcode::IterateCall => 4 + b.max(3),
                _ => 0,
            }
    }

    /// Where this instruction, standing at `pc`, may jump to. Invalid code gives any value.
    pub fn jump_target(self, pc: usize) -> Option<usize> {
        match self.opcode.operands()[3] {
            Operand::Forward => Some((pc + 1).saturating_add(self.d as usize)),
            Operand::Back => Some((pc + 1).wrapping_sub(self.d as usize)),
            _ => None,
        }
    }
}
