// Variables of the kinds that Rust adds. A debugger prints them at each call of stop_here.
#![allow(dead_code)]

use std::hint::black_box;

#[unsafe(no_mangle)]
#[inline(never)]
pub extern "C" fn stop_here() {
    black_box(());
}

#[derive(Clone, Copy)]
enum Shape {
    Point,
    Circle(f32),
    Frame { width: u16, height: i64 },
}

#[derive(Clone, Copy)]
#[repr(i8)]
enum Sign {
    Minus = -1,
    Plus = 1,
}

struct Pair<T, const N: usize> {
    items: [T; N],
    sign: Sign,
}

static LIMIT: u32 = 99;

impl<T: Copy, const N: usize> Pair<T, N> {
    #[inline(always)]
    fn first(&self, fallback: Option<T>) -> T {
        let found = self.items[0];
        stop_here();
        fallback.unwrap_or(found)
    }
}

fn measure(shape: Shape, label: &str) -> usize {
    let length = label.len();
    black_box(shape);
    stop_here();
    length
}

fn main() {
    let shapes = [Shape::Point, Shape::Circle(1.5), Shape::Frame { width: 3, height: -4 }];
    let pair = Pair { items: [7u8, 8], sign: Sign::Minus };
    let niches = (Some('x'), None::<char>, Some(Sign::Minus), None::<Sign>, Some(&LIMIT), None::<&u32>);
    let wide = black_box(-(1i128 << 100));
    let outcome: Result<u8, (i16, bool)> = black_box(Err((-5, true)));
    let add = |more: u8| pair.first(None) + more;
    black_box((add(1), measure(shapes[2], "frame"), &niches, &wide, &outcome));
    stop_here();
}
