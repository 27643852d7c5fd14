//! Hash maps, threads, wide integers and caught panics.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

thread_local!(static WORDS_SEEN: Cell<u32> = const { Cell::new(0) });

fn next_word(state: &mut u128) -> String {
    *state = state.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).wrapping_add(1);
    let bits = ((*state >> 64) as u64 ^ *state as u64).rotate_right((*state >> 122) as u32);
    (0..1 + bits % 3).map(|index| ['a', 'b', 'é', '語'][(bits >> (8 + 2 * index)) as usize % 4]).collect()
}

fn count_words() {
    let (counts, (sender, receiver)) = (Arc::new(Mutex::new(HashMap::<String, u32>::new())), mpsc::channel());
    let (bytes, flags) = (AtomicU64::new(0), AtomicU8::new(0));
    thread::scope(|scope| {
        for worker in 0..4_u8 {
            let (counts, sender, bytes, flags) = (Arc::clone(&counts), sender.clone(), &bytes, &flags);
            scope.spawn(move || {
                let mut state = u128::from(worker) << 100;
                for word in (0..2000).map(|_| next_word(&mut state)) {
                    bytes.fetch_add(word.len() as u64, Ordering::Relaxed);
                    WORDS_SEEN.set(WORDS_SEEN.get() + 1);
                    *counts.lock().unwrap().entry(word).or_default() += 1;
                }
                flags.fetch_max(worker * 60, Ordering::AcqRel);
                sender.send(WORDS_SEEN.get()).unwrap();
            });
        }
    });
    drop(sender);
    let mut counts = counts.lock().unwrap();
    counts.retain(|_, count| *count % 3 == 0);
    println!("{:?}", counts.iter().collect::<BTreeMap<_, _>>());
    println!("{bytes:?} {flags:?} {:?} {}", receiver.iter().collect::<Vec<_>>(), WORDS_SEEN.get());
}

fn wide_arithmetic() {
    let edges = [0, 1, 10_u128.pow(19) + 7, u64::MAX.into(), 1 << 64, 1 << 127, u128::MAX / 3, u128::MAX];
    for (&a, &b) in black_box(&edges).iter().zip(black_box(&edges).iter().cycle().skip(3)) {
        let (signed_a, signed_b) = (a as i128, b as i128);
        println!("{:?} {:?} {:?}", a.overflowing_mul(b), a.checked_rem(b), signed_a.checked_div(signed_b));
        println!("{:?} {} {:?}", signed_a.checked_mul(signed_b), signed_a.saturating_sub(signed_b), a.cmp(&b));
        println!("{:x} {:x} {} {}", a.rotate_left(b as u32), a.reverse_bits(), a.leading_zeros(), a.count_ones());
        println!("{:e} {} {}", a as f64, (signed_b as f32 * 1.5) as i128, (a as f64).sqrt().round() as u32);
    }
}

struct Noisy(u32);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("drop {} while panicking: {}", self.0, thread::panicking());
    }
}

fn descend(depth: u32, action: &dyn Fn() -> i32) -> i32 {
    let _guard = Box::new(Noisy(depth));
    if depth == 0 { action() } else { descend(depth - 1, action) + 1 }
}

fn catch_panics() {
    panic::set_hook(Box::new(|_| {}));
    let numbers = black_box(vec![1, 0, i32::MIN, -1]);
    let actions: [&dyn Fn() -> i32; 5] =
        [&|| numbers[0], &|| numbers[7], &|| numbers[0] / numbers[1], &|| numbers[2] % numbers[3], &|| {
            panic::panic_any(u128::MAX)
        }];
    for action in actions {
        match panic::catch_unwind(AssertUnwindSafe(|| descend(2, action))) {
            Ok(value) => println!("returned {value}"),
            Err(payload) => println!(
                "caught {:?} {:?} {:?}",
                payload.downcast_ref::<String>(),
                payload.downcast_ref::<&str>(),
                payload.downcast_ref::<u128>()
            ),
        }
    }
    let lock = Mutex::new(Noisy(9));
    let poison = || lock.lock().map(|guard| descend(guard.0 - 9, &|| unreachable!())).is_ok();
    println!("{} {}", thread::scope(|scope| scope.spawn(poison).join().is_err()), lock.is_poisoned());
}

fn main() {
    count_words();
    wide_arithmetic();
    catch_panics();
}
