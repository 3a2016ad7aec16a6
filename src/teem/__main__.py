from teem.cli import main

main()
