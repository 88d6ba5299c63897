/** Gives the id of the name between two offsets of the kernel's memory. `isNew`: the kernel has not met it, in any case. */
export declare function internName(start: usize, end: usize, isNew: bool): i32;
