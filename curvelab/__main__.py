from curvelab.cli import main

main()
