from lineage_backend.cli.main import main

main()
