; Building a tree allocates with a frame full of references at every level.
(def tree (depth)
  (if (< depth 1) 1 (cons (tree (- depth 1)) (tree (- depth 1)))))

; Compiled for small integers, until a float turns up.
(def sum (tree)
  (if (pair tree) (+ (sum (car tree)) (sum (cdr tree))) tree))

; A loop over two variables, with an inline cache that meets integers, then pairs, then a float.
(def sizes (list)
  (let total 0
    (while list
      (set total (+ total (size (car list))))
      (set list (cdr list)))
    total))

(def mixed ()
  (cons 1 (cons 2 (cons (cons 3 4) (cons (cons 5 6) (cons 0.5 nil))))))

; Each thread runs this, with its own number.
(def main (number)
  (let total 0
    (while (< total 250)
      (set total (+ total (sizes (mixed)))))
    (cons (sum (tree (+ 6 number)))
          (cons (sum (cons (tree 8) 0.5)) total))))
