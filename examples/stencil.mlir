// Heat spreading over a plate whose edges keep their temperature. In each step
// a point moves toward the mean of its four neighbours.
//
//   dtype-run examples/stencil.mlir 20 2048x2048=random --change "from=f64 to=f32"

func.func private @step(%old: memref<?x?xf64>, %new: memref<?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %own_share = arith.constant 0.4 : f64
  %neighbour_share = arith.constant 0.15 : f64
  %height = memref.dim %old, %c0 : memref<?x?xf64>
  %width = memref.dim %old, %c1 : memref<?x?xf64>
  affine.for %y = 1 to affine_map<()[n] -> (n - 1)>()[%height] {
    affine.for %x = 1 to affine_map<()[n] -> (n - 1)>()[%width] {
      %centre = affine.load %old[%y, %x] : memref<?x?xf64>
      %north = affine.load %old[%y - 1, %x] : memref<?x?xf64>
      %south = affine.load %old[%y + 1, %x] : memref<?x?xf64>
      %west = affine.load %old[%y, %x - 1] : memref<?x?xf64>
      %east = affine.load %old[%y, %x + 1] : memref<?x?xf64>
      %column = arith.addf %north, %south : f64
      %row = arith.addf %west, %east : f64
      %around = arith.addf %column, %row : f64
      %kept = arith.mulf %centre, %own_share : f64
      %gained = arith.mulf %around, %neighbour_share : f64
      %next = arith.addf %kept, %gained : f64
      affine.store %next, %new[%y, %x] : memref<?x?xf64>
    }
  }
  return
}

// A round is two steps: into a scratch buffer, and back.
func.func @heat(%rounds: index, %plate: memref<?x?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %plate, %c0 : memref<?x?xf64>
  %width = memref.dim %plate, %c1 : memref<?x?xf64>
  %scratch = memref.alloc(%height, %width) : memref<?x?xf64>
  memref.copy %plate, %scratch : memref<?x?xf64> to memref<?x?xf64>
  scf.for %round = %c0 to %rounds step %c1 {
    func.call @step(%plate, %scratch) : (memref<?x?xf64>, memref<?x?xf64>) -> ()
    func.call @step(%scratch, %plate) : (memref<?x?xf64>, memref<?x?xf64>) -> ()
  }
  memref.dealloc %scratch : memref<?x?xf64>
  return
}
