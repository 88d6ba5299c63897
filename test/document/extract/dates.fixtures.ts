export const now = new Date('2025-06-15T12:00:00Z');
