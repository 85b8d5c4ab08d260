//! `#[sequences(laws)]`: the optional laws of a type, from its traits and from the names of its methods.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, ImplItem, ItemImpl, ReceiverKind, ReturnType, Signature};

const PROBES: [&str; 10] = ["text", "serde", "add", "sub", "mul", "div", "rem", "bitand", "bitor", "bitxor"];
const OPERATORS: [(&str, &str); 5] = [("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/"), ("rem", "%")];

fn is_borrowing(signature: &Signature) -> Option<bool> {
    match signature.receiver()?.kind {
        ReceiverKind::Reference(_, _, None) => Some(true),
        ReceiverKind::Value => Some(false),
        _ => None,
    }
}

/// `check` has the objects as `__a` and `__b`.
fn closure(check: &TokenStream) -> TokenStream {
    quote!(|__a, __b| { let (__a, __b) = (__private::typed::<__Self>(__a), __private::typed::<__Self>(__b)); #check })
}

/// The statement, if `items` is an iterator. The closure is never called: only its type matters.
fn if_iterator(items: &TokenStream, statement: &TokenStream) -> TokenStream {
    let probe = quote!(__private::ItemsLaws(|| { let __a = __private::typed::<__Self>(&()); #items }));
    quote!(if #probe.is_iterator() { #statement })
}

fn iterator(text: &str, items: &TokenStream) -> TokenStream {
    let checks = ["size_hint", "len", "nth", "rev"].map(|name| {
        let method = format_ident!("{name}_holds");
        closure(&quote!(__private::ItemsLaws(|| #items).#method()))
    });
    if_iterator(items, &quote!(__laws.extend(__private::iterator_laws(#text, [#(#checks),*]));))
}

/// An expression for the list of laws.
pub(super) fn optional(block: &ItemImpl) -> TokenStream {
    // A method that is compiled only at times may not be there.
    let is_plain = |item: &&syn::ImplItemFn| {
        let Signature { generics, asyncness, .. } = &item.sig;
        let is_safe = !item.sig.to_token_stream().into_iter().any(|token| token.to_string() == "unsafe");
        is_safe
            && asyncness.is_none()
            && generics.type_params().count() == 0
            && generics.where_clause.is_none()
            && !item.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"))
    };
    let methods =
        block.items.iter().filter_map(|item| if let ImplItem::Fn(item) = item { Some(item) } else { None });
    let method = |name: &str| {
        methods.clone().filter(is_plain).map(|item| &item.sig).find(|signature| signature.ident == name)
    };
    // Its call on `__a`, as an `Option`, and in a printed test. One that takes `self` gets a clone, if the type has any.
    let getter = |name: &str, output: &str| {
        let signature = method(name).filter(|signature| signature.inputs.len() == 1)?;
        matches!(&signature.output, ReturnType::Type(_, ty) if ty.to_token_stream().to_string() == output)
            .then_some(())?;
        let ident = &signature.ident;
        Some(if is_borrowing(signature)? {
            (quote!(::core::option::Option::Some(__Self::#ident(__a))), format!("$a.{name}()"))
        } else {
            (quote!(__private::CloneProbe(__a).give_to(__Self::#ident)), format!("$a.clone().{name}()"))
        })
    };
    let law = |name: &str, code: &str, check: TokenStream| {
        let holds = closure(&check);
        quote!(__laws.push(__private::OptionalLaw::new(#name, #code, #holds));)
    };

    let mut laws = vec![iterator("$a.clone()", &quote!(__private::CloneProbe(__a).copy()))];
    let length = getter("len", "usize");
    if let (Some((length, length_code)), Some((is_empty, code))) = (&length, getter("is_empty", "bool")) {
        let check =
            quote!(#is_empty.zip(#length).is_none_or(|(__is_empty, __length)| __is_empty == (__length == 0)));
        laws.push(law(
            "`is_empty` agrees with `len`",
            &format!("assert_eq!({code}, {length_code} == 0);"),
            check,
        ));
    }
    let has_iter =
        method("iter").is_some_and(|iter| iter.inputs.len() == 1 && is_borrowing(iter) == Some(true));
    let (name, code, items) = if has_iter {
        ("`iter`", "$a.iter()", quote!(__Self::iter(__a)))
    } else {
        ("a `for` loop", "(&$a).into_iter()", quote!(__private::LoopProbe(__a).items()))
    };
    laws.push(iterator(code, &items));
    if let Some((length, length_code)) = length {
        let check =
            quote!(#length.is_none_or(|__length| __private::ItemsLaws(|| #items).has_length(__length)));
        let law = law(
            &format!("{name} gives `len` items"),
            &format!("assert_eq!({code}.count(), {length_code});"),
            check,
        );
        laws.push(if_iterator(&items, &law));
    }
    for (word, symbol) in OPERATORS {
        let name = format_ident!("checked_{word}");
        let Some(signature) = method(&name.to_string()).filter(|signature| signature.inputs.len() == 2)
        else {
            continue;
        };
        let (Some(borrows), FnArg::Typed(other)) = (is_borrowing(signature), &signature.inputs[1]) else {
            continue;
        };
        let other = other.ty.to_token_stream().to_string();
        let own = block.self_ty.to_token_stream().to_string();
        if ![&*own, "Self"].contains(&other.trim_start_matches("& ")) {
            continue;
        }
        let passed =
            |object, borrows| if borrows { object } else { quote!(::core::clone::Clone::clone(#object)) };
        let (a, b) = (passed(quote!(__a), borrows), passed(quote!(__b), other.starts_with('&')));
        let argument = if other.starts_with('&') { "&$b" } else { "$b.clone()" };
        let code = format!(
            "assert!($a.clone().{name}({argument}).is_none_or(|checked| checked == $a.clone() {symbol} $b.clone()));"
        );
        let check = quote!(__private::CheckedProbe(__a, __b, __Self::#name(#a, #b)).#name());
        laws.push(law(&format!("`{name}` agrees with `{symbol}`"), &code, check));
    }
    let probes = PROBES.map(|name| format_ident!("{name}_law"));
    quote! {{
        use __private::{CheckedFallback as _, CloneFallback as _, ItemsLawsFallback as _, LawFallback as _, LoopFallback as _};
        let mut __laws = __private::Vec::new();
        #(__laws.extend(__private::TraitProbe::<__Self>(::core::marker::PhantomData).#probes());)*
        #(#laws)*
        __laws
    }}
}
