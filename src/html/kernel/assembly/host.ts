/** Gives the id of the name between two offsets of the kernel's memory. */
export declare function internName(start: usize, end: usize): i32;
