from qkikuchi.cli.main import main

main()
