//! Loads, stores and atomic updates.

use super::{
    Decoder,
    operands::half,
    syntax::{Operand, Term},
};
use crate::{
    device::{InstructionKind, Scope},
    lanes::function,
    machine::{
        operations::{self, Type},
        step::{Access, Action, Location, Op, Piece, Rest, ScalarLoad, Source, Space, Update},
    },
};

/// The words of an access's name, such as `load_d16_hi_u8`, which come in any order.
#[derive(Default)]
struct Name {
    verb: String,
    ty: Option<Type>,
    /// Whether it moves half of a register, and which.
    is_half: bool,
    is_high: bool,
    has_two_addresses: bool,
    has_wide_stride: bool,
    returns: bool,
}

impl Name {
    fn parse(name: &str) -> Self {
        let (mut parsed, mut verb) = (Self::default(), Vec::new());
        for word in name.split('_') {
            match word {
                "atomic" => {}
                "d16" => parsed.is_half = true,
                "hi" => parsed.is_high = true,
                "2addr" => parsed.has_two_addresses = true,
                "stride64" => parsed.has_wide_stride = true,
                "rtn" => parsed.returns = true,
                "x2" => parsed.ty = Some(Type::U64),
                _ => match Type::parse(word) {
                    None => verb.push(word),
                    ty => parsed.ty = ty,
                },
            }
        }
        Self { verb: verb.join("_"), ..parsed }
    }
}

impl Decoder<'_> {
    /// Takes the cache modifiers, and finds the scope that they stand for.
    pub fn scope(&mut self, scopes: &[(&str, Scope)]) -> Option<Scope> {
        self.assembly.take("th");
        let flags = ["glc", "slc", "dlc", "sc0", "sc1", "nt"];
        let mut marks: Vec<_> =
            flags.into_iter().filter(|it| self.assembly.take_flag(it)).collect();
        marks.extend(self.assembly.take("scope"));
        scopes.iter().find(|(its, _)| its.split(' ').eq(marks.iter().copied())).map(|it| it.1)
    }

    pub fn scalar_load(&mut self, ty: &str) -> Option<Op> {
        let (ty, [to, base, offset]) = (Type::parse(ty)?, self.operands()?);
        let Term::Scalar { first: to, .. } = to.term else { return None };
        let number = |offset: i64| Source::constant(offset as u64);
        let offset = offset.number().map(number).or_else(|| offset.whole())?;
        let more = number(self.assembly.take_number("offset").unwrap_or(0));
        self.scope(&[]);
        self.load_first_operand();
        let (bytes, address) = (ty.bits() / 8, vec![base.whole()?, offset, more]);
        Some(Op::ScalarLoad(ScalarLoad { to, bytes, is_signed: ty.is_signed(), address }))
    }

    pub fn memory(&mut self, prefix: &str, name: &str) -> Option<(Op, InstructionKind)> {
        let (name, generation) = (Name::parse(name), self.context.generation);
        let mut operands = self.assembly.operands.clone();
        let has_result = match (&*name.verb, prefix) {
            ("load", _) => true,
            ("store", _) => false,
            (_, "ds") => name.returns,
            (_, "flat") => operands.len() == 3,
            (_, "global") => operands.len() == 4,
            _ => return None,
        };
        let to = has_result.then(|| (!operands.is_empty()).then(|| operands.remove(0))).flatten();
        let none = Source::constant(0);
        let (space, lane_part, data, wave_part) = match (prefix, &*operands) {
            ("flat", [address, data @ ..]) => (Space::Flat, address, data, none),
            ("ds", [address, data @ ..]) => (Space::Shared, address, data, none),
            ("global", [address, data @ .., base]) => (Space::Global, address, data, base.whole()?),
            ("scratch", [address, data @ .., base]) => (Space::Stack, address, data, base.whole()?),
            ("buffer", [data @ .., address, descriptor, base]) => {
                let Term::Scalar { first, count: 4 } = descriptor.term else { return None };
                self.assembly.take("offen");
                (Space::Buffer(first), address, data, base.whole()?)
            }
            _ => return None,
        };
        let is_stack = matches!(space, Space::Stack | Space::Buffer(_));
        // The stack holds each lane's words apart.
        let widest = if is_stack { 32 } else { 64 };
        let (action, scope) = match &*name.verb {
            "load" => (self.load(&name, to?, widest)?, self.scope(generation.load_scopes)),
            "store" => (self.store(&name, data, widest)?, self.scope(generation.store_scopes)),
            _ => {
                let named = self.scope(generation.store_scopes).unwrap_or(Scope::Warp);
                let has_scope = generation.updates_have_scopes && space != Space::Shared;
                (update(&name, to, data)?, Some(if has_scope { named } else { Scope::System }))
            }
        };
        if to.is_some() {
            self.load_first_operand();
        }
        // A half may be loaded or stored while a load of the other half is under way.
        if let Some(halves) = self.loads.as_mut().filter(|_| name.is_half) {
            halves.start += u16::from(name.is_high);
            halves.end = halves.start + 1;
        } else if let ([stored], "store", ..=16) =
            (data, &*name.verb, name.ty.map_or(32, Type::bits))
        {
            let term = Term::Half { register: stored.vector()?, is_high: name.is_high };
            self.assembly.operands.iter_mut().rfind(|it| *it == stored)?.term = term;
        }
        let (lane_part, offset) = (lane_part.whole()?, self.assembly.take_number("offset"));
        let is_whole = name.ty.is_some_and(|ty| ty.bits() >= 32);
        let kind = match space {
            _ if is_stack && is_whole && lane_part.location == Location::Constant(0) => {
                InstructionKind::SpillAccess
            }
            Space::Stack | Space::Buffer(_) => InstructionKind::Stack,
            Space::Shared => InstructionKind::SharedMemory,
            Space::Flat | Space::Global => InstructionKind::VectorMemory,
        };
        let offset = offset.unwrap_or(0);
        let access = Access { space, lane_part, wave_part, offset, scope, action };
        Some((Op::Memory(Box::new(access)), kind))
    }

    /// Cuts the registers of an access into pieces of at most `widest` bits.
    fn pieces(
        &mut self,
        name: &Name,
        data: &[Operand],
        widest: u32,
    ) -> Option<Vec<Piece<Operand>>> {
        let bits = name.ty?.bits();
        if name.has_two_addresses {
            let stride = bits / 8 * if name.has_wide_stride { 64 } else { 1 };
            let piece = |(key, &register): (&str, &Operand)| {
                let offset = self.assembly.take_number(key).unwrap_or(0) as u32 * stride;
                Piece { offset, bits, register }
            };
            return Some(["offset0", "offset1"].into_iter().zip(data).map(piece).collect());
        }
        let &[registers] = data else { return None };
        let piece = |first: u32| {
            let bits = widest.min(bits - first);
            let register = registers.part((first / 32) as u16, bits.div_ceil(32) as u16)?;
            Some(Piece { offset: first / 8, bits, register })
        };
        (0..bits).step_by(widest as usize).map(piece).collect()
    }

    fn load(&mut self, name: &Name, to: Operand, widest: u32) -> Option<Action> {
        let (ty, mut data) = (name.ty?, vec![to]);
        if name.has_two_addresses {
            let count = (ty.bits() / 32) as u16;
            data = vec![to.part(0, count)?, to.part(count, count)?];
        }
        let piece = |Piece { offset, bits, register }: Piece<Operand>| {
            let register = match name.is_half {
                true => register.field(half(name.is_high), Rest::Kept)?,
                false => register.destination(Type::Unsigned(bits))?,
            };
            Some(Piece { offset, bits, register })
        };
        let pieces =
            self.pieces(name, &data, widest)?.into_iter().map(piece).collect::<Option<_>>()?;
        let extension = ty.is_signed().then(|| ty.reader());
        Some(Action::Load(pieces, extension.map(|read| function(move |a, _, _| read(a) as u64))))
    }

    fn store(&mut self, name: &Name, data: &[Operand], widest: u32) -> Option<Action> {
        let piece = |Piece { offset, bits, register }: Piece<Operand>| {
            let register =
                register.source(Type::Unsigned(bits), name.is_high.then_some(half(true)))?;
            Some(Piece { offset, bits, register })
        };
        self.pieces(name, data, widest)?
            .into_iter()
            .map(piece)
            .collect::<Option<_>>()
            .map(Action::Store)
    }
}

fn update(name: &Name, to: Option<Operand>, data: &[Operand]) -> Option<Action> {
    let ty = name.ty.unwrap_or(Type::U32);
    let whole = Type::Unsigned(ty.bits().max(32));
    let count = (whole.bits() / 32) as u16;
    let compares = matches!(&*name.verb, "cmpswap" | "cmpst") && !ty.is_float();
    let data = match (data, &*name.verb) {
        _ if name.has_two_addresses => return None,
        (&[both], "cmpswap") => [both.part(0, count)?, both.part(count, count)?],
        (&[expected, new], "cmpst") => [new, expected],
        (&[first, second], _) => [first, second],
        (&[only], _) => [only, Operand { term: Term::Nothing, ..only }],
        _ => return None,
    };
    Some(Action::Update(Update {
        bits: whole.bits(),
        data: [data[0].source(whole, None)?, data[1].source(whole, None)?],
        value: if compares { None } else { Some(operations::atomic(&name.verb, ty)?) },
        to: if let Some(to) = to { Some(to.destination(whole)?) } else { None },
    }))
}
