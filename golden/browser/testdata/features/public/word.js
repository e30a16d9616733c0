export const word = "imported"
