//! The words that stand for numbers in debug metadata.

use crate::ir::metadata::{emission, flags, operation, subprogram_flags};
use gimli::{DwAte, DwCc, DwLang, DwOp, DwTag};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Those that are not DWARF's own, or that gimli lacks.
const OF_LLVM: &[(&str, u64)] = &[
    ("DIFlagPrivate", flags::PRIVATE),
    ("DIFlagProtected", flags::PROTECTED),
    ("DIFlagPublic", flags::PUBLIC),
    ("DIFlagFwdDecl", flags::DECLARATION),
    ("DIFlagVirtual", flags::VIRTUAL),
    ("DIFlagIndirectVirtualBase", flags::DECLARATION | flags::VIRTUAL),
    ("DIFlagArtificial", flags::ARTIFICIAL),
    ("DIFlagExplicit", flags::EXPLICIT),
    ("DIFlagPrototyped", flags::PROTOTYPED),
    ("DIFlagObjectPointer", flags::OBJECT_POINTER),
    ("DIFlagVector", flags::VECTOR),
    ("DIFlagStaticMember", flags::STATIC_MEMBER),
    ("DIFlagLValueReference", flags::LVALUE_REFERENCE),
    ("DIFlagRValueReference", flags::RVALUE_REFERENCE),
    ("DIFlagExportSymbols", flags::EXPORTS_SYMBOLS),
    ("DIFlagBitField", flags::BIT_FIELD),
    ("DIFlagNoReturn", flags::NO_RETURN),
    ("DIFlagTypePassByValue", flags::PASSED_BY_VALUE),
    ("DIFlagTypePassByReference", flags::PASSED_BY_REFERENCE),
    ("DIFlagEnumClass", flags::ENUM_CLASS),
    ("DISPFlagVirtual", subprogram_flags::VIRTUAL),
    ("DISPFlagPureVirtual", subprogram_flags::PURE_VIRTUAL),
    ("DISPFlagLocalToUnit", subprogram_flags::LOCAL),
    ("DISPFlagDefinition", subprogram_flags::DEFINITION),
    ("DISPFlagOptimized", subprogram_flags::OPTIMIZED),
    ("DISPFlagMainSubprogram", subprogram_flags::MAIN),
    ("DISPFlagDeleted", subprogram_flags::DELETED),
    ("FullDebug", emission::FULL),
    ("LineTablesOnly", emission::LINES),
    ("DebugDirectivesOnly", emission::DIRECTIVES),
    ("DW_OP_LLVM_fragment", operation::FRAGMENT),
    ("DW_OP_LLVM_convert", operation::CONVERT),
    ("DW_OP_LLVM_tag_offset", operation::TAG_OFFSET),
    ("DW_OP_LLVM_entry_value", operation::ENTRY_VALUE),
    ("DW_OP_LLVM_implicit_pointer", operation::IMPLICIT_POINTER),
    ("DW_OP_LLVM_arg", operation::ARGUMENT),
    ("DW_OP_LLVM_extract_bits_sext", operation::SIGNED_BITS),
    ("DW_OP_LLVM_extract_bits_zext", operation::UNSIGNED_BITS),
    ("DW_CC_LLVM_vectorcall", 0xc0),
    ("DW_CC_LLVM_Win64", 0xc1),
    ("DW_CC_LLVM_X86_64SysV", 0xc2),
    ("DW_CC_LLVM_AAPCS", 0xc3),
    ("DW_CC_LLVM_AAPCS_VFP", 0xc4),
    ("DW_CC_LLVM_PreserveMost", 0xc9),
    ("DW_CC_LLVM_PreserveAll", 0xca),
];

static VALUES: LazyLock<FxHashMap<&[u8], u64>> = LazyLock::new(|| {
    let mut values: FxHashMap<_, _> = OF_LLVM.iter().map(|&(word, value)| (word.as_bytes(), value)).collect();
    for byte in 0..=u8::MAX {
        let standard = [
            DwTag(byte.into()).static_string(),
            DwLang(byte.into()).static_string(),
            DwAte(byte).static_string(),
            DwCc(byte).static_string(),
            DwOp(byte).static_string(),
        ];
        values.extend(standard.into_iter().flatten().map(|word| (word.as_bytes(), u64::from(byte))));
    }
    for tag in [gimli::DW_TAG_GNU_template_template_param, gimli::DW_TAG_GNU_template_parameter_pack] {
        values.extend(tag.static_string().map(|word| (word.as_bytes(), u64::from(tag.0))));
    }
    values
});

/// It is 0 for a word that no debug data depends on.
pub(super) fn value(word: &[u8]) -> u64 {
    VALUES.get(word).copied().unwrap_or(0)
}
