//! What a learned model sees: the state of an object and, under `cargo morphcheck learn`, each real call.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Block, Member, ReceiverKind, ReturnType, Safety, parse_quote};

use super::Method;
use super::block::Owner;
use super::method::{Access, Call, Returns};
use crate::code::{allow_lints, compact, mention};
use crate::collect::CollectVec;
use crate::emit::constants;
use crate::model::surroundings;
use crate::model::types::with_lifetimes;

/// Adds each field that the code reads as `self.field`. A macro on an `impl` cannot see the struct.
fn fields(tokens: TokenStream, found: &mut Vec<Member>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect_vec();
    for (at, token) in tokens.iter().enumerate() {
        let text = |ahead: usize| tokens.get(at + ahead).map_or(String::new(), ToString::to_string);
        match token {
            TokenTree::Group(group) => fields(group.stream(), found),
            TokenTree::Ident(this)
                if this == "self" && text(1) == "." && !text(3).starts_with(['(', ':']) =>
            {
                // `self.0.1` has a float in it.
                let member = syn::parse_str(text(2).split('.').next().unwrap_or("")).ok();
                found.extend(member.filter(|member| !found.contains(member)));
            }
            _ => {}
        }
    }
}

impl Method {
    /// Whether `self` means the same throughout the method's body, and no `cfg` can remove any of that body.
    fn is_plain(&self) -> bool {
        self.conditions.is_empty()
            && ["cfg", "impl", "trait"].iter().all(|word| mention(&self.item.block, word).is_none())
    }

    fn is_observer(&self, owner: &str) -> bool {
        let signature = &self.item.sig;
        let takes_shared = signature
            .receiver()
            .is_some_and(|receiver| matches!(receiver.kind, ReceiverKind::Reference(_, _, None)));
        let returns_other_type = matches!(&signature.output, ReturnType::Type(_, ty) if mention(ty, "Self").is_none() && compact(ty) != owner);
        let is_ordinary = signature.asyncness.is_none() && !matches!(signature.safety, Safety::Unsafe(_));
        takes_shared
            && returns_other_type
            && is_ordinary
            && signature.inputs.len() == 1
            && signature.generics.type_params().count() + signature.generics.const_params().count() == 0
            && self.clauses.requires.is_empty()
    }
}

impl Owner<'_> {
    /// `impl HasState`. `module` is the path of the tests' module, relative to the block's module.
    pub(super) fn has_state_impl(&self, methods: &[Method], module: &str) -> TokenStream {
        let mut members = Vec::new();
        methods
            .iter()
            .filter(|method| method.is_plain())
            .for_each(|method| fields(method.item.block.to_token_stream(), &mut members));
        let fields = members.iter().map(|member| {
            let name = member.to_token_stream().to_string().replace("r#", "");
            // The struct may be packed, which forbids a borrow. The `let` rejects unions, whose fields may be invalid.
            quote!(__state.add(#name, &|| {
                let _ = self.#member;
                unsafe { __private::with_field(self, &raw const self.#member, |__field| __private::ValueProbe(__field).value()) }
            });)
        });
        let owner = compact(&self.block.self_ty);
        let observers = methods.iter().filter(|method| self.block.trait_.is_none() && method.is_observer(&owner)).map(|method| {
            let (observer, name, conditions) = (method.name(), format!("{}()", method.name().unraw()), &method.conditions);
            quote!(#[cfg(all(#(#conditions),*))] __state.add(#name, &|| __private::ValueProbe(&__private::Observation(&Self::#observer(self))).value());)
        });
        let (name, target) = (compact(&self.instance.owner), surroundings::target());
        let literals =
            constants::of(methods.iter().map(|method| method.item.block.to_token_stream()).collect());
        quote! {
            impl __private::HasState for __Self {
                const MODEL_FILE: __private::ModelFile = __private::ModelFile {
                    name: #name,
                    package: ::core::option_env!("CARGO_MANIFEST_DIR"),
                    target: #target,
                    module: ::core::concat!(::core::module_path!(), "::", #module),
                    literals: #literals.integers,
                };

                fn show(&self, __state: &mut __private::State) {
                    use __private::{ValueFromDebug as _, ValueFallback as _};
                    #(#fields)*
                    #(#observers)*
                }
            }
        }
    }
}

/// Statements that record how a call of one instance begins, and how it ends.
pub(super) type Recording = [TokenStream; 2];

impl Call<'_> {
    pub(super) fn recording(&self) -> Recording {
        let (owner, name) = (&self.owner.instance.owner, self.name());
        // `state_as` and `value_of` may treat a borrow as `'static`, if `types(...)` says so. They only read fields, print
        // them, and call observers. Like this method, an observer is generic over the borrow, so it cannot keep it.
        let state = |object: TokenStream| quote!(unsafe { __private::state_as::<#owner, Self>(#object) });
        let value_of = |value: &dyn ToTokens, ty: &syn::Type| {
            let ty = with_lifetimes(ty, "'_");
            let is_named = mention(&ty, "impl").is_none();
            is_named.then(
                || quote!(unsafe { __private::InstanceProbe::<#ty>(::core::marker::PhantomData).value_of(&#value) }),
            )
        };
        let option = |value: Option<TokenStream>| value.unwrap_or(quote!(::core::option::Option::None));
        let (mut this, mut access, mut arguments) = (None, None, Vec::new());
        for (argument, object) in self.arguments().filter(|(argument, _)| argument.pattern.is_none()) {
            let (Some((variable, _)), name) = (argument.bindings.first(), &argument.name) else { continue };
            let value = if object.is_some() {
                Some(state(quote!(&#variable)))
            } else {
                value_of(variable, &argument.declared)
            };
            match object {
                Some(object) if name == "self" => (this, access) = (value, Some(object.access)),
                _ => arguments.extend(value.map(|value| quote!((#name, #value)))),
            }
        }
        let inner = state(quote!(__object));
        let state_inside = |object| quote!(#object.and_then(|__object| #inner));
        let made = option(match self.returns() {
            Returns::Object => Some(state(quote!(&__returned))),
            Returns::Option => Some(state_inside(quote!(__returned.as_ref()))),
            Returns::Result => Some(state_inside(quote!(__returned.as_ref().ok()))),
            Returns::Nothing | Returns::Other => None,
        });
        let out = self
            .instance
            .output
            .as_ref()
            .filter(|_| self.returns() == Returns::Other)
            .and_then(|ty| value_of(&quote!(__returned), ty));
        let (changes, afterwards) =
            (access == Some(Access::Unique), option(this.clone().filter(|_| access != Some(Access::Owned))));
        let (this, out) = (option(this), option(out));
        [
            quote!(__recorder.before::<#owner, Self>(#name, #changes, #this, __private::vec![#(#arguments),*]);),
            quote!(__recorder.after::<#owner, Self>(#afterwards, #out, #made);),
        ]
    }
}

/// Whether the result may borrow, judging by the syntax of its type.
fn may_borrow(output: &TokenStream) -> bool {
    let text = output.to_string().replace("& 'static", "").replace("&'static", "").replace("'static", "");
    let hides_lifetime = |word: &str| {
        ["Iter", "Mut", "Drain", "Entry", "Guard", "Ref", "Cursor"].iter().any(|end| word.ends_with(end))
    };
    text.contains(['&', '\'']) || text.split(|c: char| !c.is_alphanumeric()).any(hides_lifetime)
}

/// The method's body, between the statements that record each instance. `None` if it cannot be moved into a closure.
pub(super) fn recorded(method: &Method, recordings: &[Recording], krate: &TokenStream) -> Option<Block> {
    let (signature, body, allow) = (&method.item.sig, &method.item.block, allow_lints());
    let output = method.output();
    let is_special =
        signature.constness.is_some() || signature.asyncness.is_some() || mention(&output, "impl").is_some();
    if is_special
        || recordings.is_empty()
        || output.to_string() == "!"
        || (method.changes_self() && may_borrow(&output))
    {
        return None;
    }
    let [before, after] = [0, 1].map(|side| recordings.iter().map(move |recording| &recording[side]));
    Some(parse_quote!({
        #allow
        let __returned = {
            use #krate::__private::{self, InstanceFallback as _};
            static __CALLS: ::core::sync::atomic::AtomicU64 = ::core::sync::atomic::AtomicU64::new(0);
            let mut __recorder = __private::Recorder::enter(&__CALLS);
            if __recorder.is_due { #(#before)* }
            let __returned = __private::once(|| -> #output #body);
            if __recorder.is_due { #(#after)* }
            __returned
        };
        __returned
    }))
}
