//! `Input` for a type that converts to and from another `Input`, its *base*.

/// Implements `Drawable` for types that are drawn, changed, saved and shrunk as their base. A row reads
/// `[generics] Type as Base: |x| from_base, &to_base, "code with {} for the base"`, and may go on with:
///
/// - `in_place`: a `&mut` to the base, so that numeric steps need not copy it.
/// - `size`: measures the value, where `&to_base` would copy it or hide that it is shared.
/// - `needs_brackets`: the value of `Drawable::NEEDS_BRACKETS`.
/// - `limit`: what the draws leave out, for `Chooser::note_limit`.
/// - `survey`: the fields of a `Survey` that the type sets.
macro_rules! drawn_as {
    ($(
        [$($generics:tt)*] $t:ty as $base:ty: |$x:ident| $from_base:expr, $to_base:expr, $code:literal
        $(, in_place = $in_place:expr)? $(, size = |$size:ident| $measure:expr)?
        $(, needs_brackets = $brackets:literal)? $(, limit = $limit:literal)? $(, survey = [$($finding:ident),*])?;
    )*) => {$(
        impl<$($generics)*> Drawable for $t {
            const CONSTRAINED: bool = <$base>::CONSTRAINED;
            $(const NEEDS_BRACKETS: bool = $brackets;)?

            #[inline]
            fn draw(chooser: &mut Chooser) -> Self {
                $(chooser.note_limit($limit);)?
                let $x = <$base>::draw(chooser);
                $from_base
            }

            #[inline]
            fn encode(&self) -> Value {
                let $x = self;
                <$base>::encode($to_base)
            }

            #[inline]
            fn code(&self) -> String {
                let $x = self;
                $code.replace("{}", &<$base>::code($to_base))
            }

            #[inline]
            fn decode(value: &Value) -> Option<Self> {
                let $x = <$base>::decode(value)?;
                Some($from_base)
            }

            #[allow(unreachable_code, reason = "`in_place` returns early")]
            #[inline]
            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                $(let $x = self; return <$base>::map_numbers($in_place, map);)?
                let $x = &*self;
                let mut $x = <$base>::clone($to_base);
                let fits = $x.map_numbers(map);
                *self = $from_base;
                fits
            }

            #[inline]
            fn is_legal(&self) -> bool {
                let $x = self;
                !Self::CONSTRAINED || <$base>::is_legal($to_base)
            }

            #[allow(unreachable_code, reason = "`size` returns early")]
            #[inline]
            fn measure(&self, size: &mut Size) -> bool {
                let $x = self;
                $(let $size = size; return $measure;)?
                <$base>::measure($to_base, size)
            }

            #[inline]
            fn survey(survey: &mut Survey) {
                $($(survey.$finding = true;)*)?
                <$base>::survey(survey);
            }

            #[inline]
            fn fits_in(depth: usize) -> bool {
                <$base>::fits_in(depth)
            }
        }
    )*};
}
