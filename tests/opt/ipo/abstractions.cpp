// Small wrappers vanish even when optimizing for size.
// RUN: %frontend-m4 -Oz -fno-exceptions %s -o %t.bc
// RUN: thimble -Oz --verify --emit-llvm %t.bc -o - | FileCheck %s --implicit-check-not=alloca --implicit-check-not='call '

struct Cursor {
    const int *place;
    const int &operator*() const { return *place; }
    void operator++() { ++place; }
    bool operator!=(const Cursor &other) const { return place != other.place; }
};

inline const int &smaller(const int &a, const int &b) {
    return b < a ? b : a;
}

// CHECK-LABEL: define {{.*}} @sum(
extern "C" int sum(const int *begin, const int *end) {
    int total = 0;
    for (Cursor cursor{begin}, last{end}; cursor != last; ++cursor) total += *cursor;
    return total;
}

// CHECK-LABEL: define {{.*}} @smallest(
// CHECK: call i32 @llvm.smin
// CHECK: call i32 @llvm.smin
extern "C" int smallest(int a, int b, int c) {
    return smaller(smaller(a, b), c);
}

struct Callback {
    int (*run)(const Callback *);
    int number;
};

static int twice(const Callback *callback) {
    return callback->number * 2;
}

// The target of the call is known only once the store has been forwarded.
// CHECK-LABEL: define {{.*}} @through_callback(
// CHECK: shl nsw i32 %0, 1
extern "C" int through_callback(int number) {
    Callback callback{twice, number};
    return callback.run(&callback);
}
