// Struct-path type-based aliasing. A tag is (base type, access type, offset); a type is a name followed by pairs of a
// member type and its offset, where a scalar's one member is its parent. Two accesses may alias if the path from one's
// base type down to its root passes the other's base type at the same offset. Walks are bounded, and metadata of any
// other form aliases everything.
#include "analysis/type_tags.h"

enum { LONGEST_PATH = 64 };

typedef struct {
    Metadata type;
    uint64_t offset;
} PathPoint;

typedef enum { PATH_MISSES, PATH_MEETS, PATH_PASSES_BESIDE } PathResult;

static PathPoint tag_start(const Module *module, Metadata tag) {
    return (PathPoint){metadata_operand(module, tag, 0), metadata_integer(module, metadata_operand(module, tag, 2), 0)};
}

static uint64_t member_start(const Module *module, Metadata type, uint32_t member) {
    return metadata_integer(module, metadata_operand(module, type, member * 2 + 2), 0);
}

// The member that holds the offset, among members in the order of their starts. Its type is none above a root.
static PathPoint step_down(const Module *module, PathPoint point) {
    uint32_t member = 0;
    for (uint32_t count = (MAX(metadata_count(module, point.type), 1U) - 1) / 2; count > 1; count -= count / 2)
        member += member_start(module, point.type, member + count / 2) <= point.offset ? count / 2 : 0;
    uint64_t start = member_start(module, point.type, member);
    return (PathPoint){metadata_operand(module, point.type, member * 2 + 1),
                       point.offset - (start <= point.offset ? start : 0)};
}

// Follows the path of `tag` in search of the base type of `other`. Sets `root` if the path ends first.
static PathResult follow_path(const Module *module, Metadata tag, Metadata other, Metadata *root) {
    PathPoint wanted = tag_start(module, other);
    bool wants_whole = SAME(wanted.type, metadata_operand(module, other, 1));
    PathPoint point = tag_start(module, tag);
    for (unsigned step = 0; step < LONGEST_PATH; step++) {
        if (!metadata_string(module, metadata_operand(module, point.type, 0)).data) break;
        if (SAME(point.type, wanted.type)) {
            bool is_whole = wants_whole || SAME(point.type, metadata_operand(module, tag, 1));
            return is_whole || point.offset == wanted.offset ? PATH_MEETS : PATH_PASSES_BESIDE;
        }
        *root = point.type;
        point = step_down(module, point);
        if (!point.type.index) return PATH_MISSES;
    }
    return PATH_MEETS;
}

bool tags_may_alias(const Module *module, Metadata a, Metadata b) {
    if (SAME(a, b) || !a.index || !b.index) return true;
    Metadata root_of_a = NO_METADATA;
    Metadata root_of_b = NO_METADATA;
    PathResult result = follow_path(module, a, b, &root_of_a);
    if (result == PATH_MISSES) result = follow_path(module, b, a, &root_of_b);
    return result == PATH_MISSES ? !SAME(root_of_a, root_of_b) : result == PATH_MEETS;
}
