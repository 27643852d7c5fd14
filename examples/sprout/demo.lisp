; Building a tree allocates with a frame full of references at every level.
(def tree (depth)
  (if (< depth 1) 1 (cons (tree (- depth 1)) (tree (- depth 1)))))

; Compiled for small integers, until a float turns up.
(def sum (tree)
  (if (pair tree) (+ (sum (car tree)) (sum (cdr tree))) tree))

; One inline cache, which meets integers, then pairs, then a float, then an integer.
(def sizes (list)
  (if list (+ (size (car list)) (sizes (cdr list))) 0))

(def mixed ()
  (cons 1 (cons 2 (cons (cons 3 4) (cons (cons 5 6) (cons 0.5 (cons 7 nil)))))))

(def main ()
  (cons (sum (tree 8))
        (cons (sum (cons (tree 8) 0.5))
              (sizes (mixed)))))
